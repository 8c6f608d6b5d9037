import plistlib

import pytest

from explorer.files import tables


@pytest.fixture
def info_plist(import_script):
    """The keys, serialized as PyInstaller does and parsed again."""
    return plistlib.loads(plistlib.dumps(import_script("info_plist").create_info_plist()))


def get_handlers(info_plist):
    """Return {extension: (role, rank)}, resolving type identifiers through their declarations."""
    extensions_by_identifier = {
        entry["UTTypeIdentifier"]: entry["UTTypeTagSpecification"]["public.filename-extension"]
        for entry in info_plist["UTExportedTypeDeclarations"]
    }
    handlers = {}
    for document_type in info_plist["CFBundleDocumentTypes"]:
        extensions = list(document_type.get("CFBundleTypeExtensions", []))
        for identifier in document_type.get("LSItemContentTypes", []):
            extensions += extensions_by_identifier[identifier]
        handler = document_type["CFBundleTypeRole"], document_type["LSHandlerRank"]
        handlers |= dict.fromkeys(extensions, handler)
    return handlers


def test_the_app_owns_documents_and_lessons_and_views_tables(info_plist):
    assert get_handlers(info_plist) == {
        "density": ("Editor", "Owner"),
        "lesson": ("Editor", "Owner"),
        **{suffix[1:]: ("Viewer", "Alternate") for suffix in tables.SUFFIXES},
    }


def test_the_minimum_system_version_is_that_of_qt(info_plist):
    assert info_plist["LSMinimumSystemVersion"] == "14.4"
