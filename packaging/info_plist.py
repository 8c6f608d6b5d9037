"""The keys that the macOS app adds to PyInstaller's Info.plist."""

from explorer.files import documents, lessons, tables

BUNDLE_IDENTIFIER = "org.density-explorer.app"
# The deployment target of Qt's libraries.
MIN_MACOS_VERSION = "14.4"

# Uniform type identifier: (description, suffix).
OWNED_TYPES = {
    "org.density-explorer.document": ("Density Explorer document", documents.SUFFIX),
    "org.density-explorer.lesson": ("Density Explorer lesson", lessons.SUFFIX),
}


def create_info_plist() -> dict[str, object]:
    exported_types = [
        {
            "UTTypeIdentifier": identifier,
            "UTTypeDescription": description,
            "UTTypeConformsTo": ["public.json"],
            "UTTypeTagSpecification": {"public.filename-extension": [suffix.removeprefix(".")]},
        }
        for identifier, (description, suffix) in OWNED_TYPES.items()
    ]
    owned_types = [
        {
            "CFBundleTypeName": description,
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [identifier],
        }
        for identifier, (description, _) in OWNED_TYPES.items()
    ]
    # By extension, because most table formats have no system type identifier. "Alternate" lists
    # the app under Open With, and does not replace the default app.
    table_type = {
        "CFBundleTypeName": "Table",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
        "CFBundleTypeExtensions": [suffix.removeprefix(".") for suffix in tables.SUFFIXES],
    }
    return {
        "CFBundleLocalizations": ["en", "zh-Hans"],
        "CFBundleDocumentTypes": [*owned_types, table_type],
        "LSMinimumSystemVersion": MIN_MACOS_VERSION,
        "UTExportedTypeDeclarations": exported_types,
    }
