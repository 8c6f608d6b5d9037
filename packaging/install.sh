#!/bin/sh
# Installs Density Explorer for the current user, or upgrades it. An archive follows this script.
set -eu

data=${XDG_DATA_HOME:-$HOME/.local/share}
app=$data/density-explorer-app
link=$HOME/.local/bin/density-explorer
entry=$data/applications/density-explorer.desktop
mime=$data/mime/packages/density-explorer.xml
icon=$data/icons/hicolor/scalable/apps/density-explorer.svg

if [ $# -gt 0 ]; then
    printf '%s\n' "Run this with no arguments to install Density Explorer in $app."
    [ "$1" = --help ] || exit 2
    exit 0
fi

# Unpack beside the old version, so that a damaged download or a full disk leaves that one working.
mkdir -p "$data" "${link%/*}" "${entry%/*}" "${mime%/*}" "${icon%/*}"
staging=$(mktemp -d "$app.XXXXXX")
trap 'rm -rf "$staging"' EXIT
trap 'exit 1' HUP INT TERM
if ! tail -n +@ARCHIVE_LINE@ "$0" | tar -xzof - -C "$staging"; then
    echo "Nothing was installed: the download is damaged, or the disk is full." >&2
    exit 1
fi
mkdir -p "$app"
for part in density-explorer density-explorer-runtime; do
    rm -rf "${app:?}/$part"
    mv "$staging/$part" "$app/"
done
ln -sf "$app/density-explorer" "$link"
cp "$app/density-explorer-runtime/explorer/assets/icons/icon.svg" "$icon"

# The desktop entry's Exec key is quoted once as a command, and again as a string.
command=$(printf %s "$app/density-explorer" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
cat >"$entry" <<END
[Desktop Entry]
Type=Application
Name=Density Explorer
Comment=Explore density estimation and Bayes classification
Comment[zh_CN]=探索概率密度估计与贝叶斯分类
Exec="$command" %F
Icon=density-explorer
Categories=Education;Math;
MimeType=application/x-density-explorer;
StartupWMClass=density-explorer
END
cat >"$mime" <<END
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-density-explorer">
    <comment>Density Explorer document</comment>
    <comment xml:lang="zh_CN">Density Explorer 文档</comment>
    <icon name="density-explorer"/>
    <glob pattern="*.density"/>
  </mime-type>
</mime-info>
END

quote_path() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
# A system without a desktop has neither tool, and needs neither.
refresh="update-mime-database $(quote_path "$data/mime") >/dev/null 2>&1 || true
update-desktop-database $(quote_path "$data/applications") >/dev/null 2>&1 || true"
eval "$refresh"
cat >"$app/uninstall" <<END
#!/bin/sh
set -e
app=$(quote_path "$app")
rm -f $(quote_path "$link") $(quote_path "$entry") $(quote_path "$mime") $(quote_path "$icon")
rm -rf "\$app/density-explorer" "\$app/density-explorer-runtime" "\$app/uninstall"
rmdir "\$app" 2>/dev/null || true
$refresh
echo "Density Explorer is removed. Your documents and preferences are untouched."
END
chmod +x "$app/uninstall"

case :$PATH: in
*:"${link%/*}":*) start=density-explorer ;;
*) start=$(quote_path "$link") ;;
esac
printf '%s\n' "Density Explorer is installed. Start it from the applications menu, or with: $start" \
    "To remove it, run: $(quote_path "$app/uninstall")"
exit 0
