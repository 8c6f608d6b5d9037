; The per-user Windows setup. windows.py defines TARGET, VERSION, FROZEN, ICON and OUTPUT.

Target ${TARGET}
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
; Large enough to see that the two programs, and the two copies of OpenBLAS, are nearly the same.
SetCompressorDictSize 64

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define NAME "Density Explorer"
!define WINDOWED "${NAME}.exe"
!define CONSOLE "density-explorer.exe"
!define RUNTIME "density-explorer-runtime"
!define UNINSTALLER "Uninstall ${NAME}.exe"
!define DOCUMENT "DensityExplorer.Document"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\DensityExplorer"
; Windows 10 version 1809, the oldest that Qt supports.
!define MIN_WINDOWS_BUILD 17763

Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "${NAME}"
VIAddVersionKey /LANG=0 FileDescription "${NAME} setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "The Density Explorer authors"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOWED}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; The setup follows the system's language.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
LangString Running ${LANG_ENGLISH} "${NAME} is running. Save your work and close it, then choose Retry."
LangString Running ${LANG_SIMPCHINESE} "${NAME} 正在运行。请保存并关闭它，然后点击“重试”。"
LangString UnsupportedWindows ${LANG_ENGLISH} "${NAME} needs 64-bit Windows 10 version 1809 or later."
LangString UnsupportedWindows ${LANG_SIMPCHINESE} "${NAME} 需要 64 位的 Windows 10 1809 或更新版本。"
LangString Document ${LANG_ENGLISH} "${NAME} document"
LangString Document ${LANG_SIMPCHINESE} "${NAME} 文档"

; A running program cannot be opened for writing. Stop before anything is changed.
!macro RequireClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Only what the setup wrote: the directory may hold the user's own files too.
!macro RemoveProgram
  !insertmacro RequireClosed "${WINDOWED}"
  !insertmacro RequireClosed "${CONSOLE}"
  RMDir /r "$INSTDIR\${RUNTIME}"
  Delete "$INSTDIR\${WINDOWED}"
  Delete "$INSTDIR\${CONSOLE}"
!macroend

; Take the directory out of the user's PATH, then append ADDITION. NSIS's own strings would cut a
; long PATH short, so it is held in a buffer ($1) as ";first;second;".
!macro EditPath ADDITION
  System::Call 'advapi32::RegCreateKeyW(p 0x80000001, w "Environment", *p .r0) i .r4'
  System::Call 'kernel32::LocalAlloc(i 0x40, p 262144) p .r1'
  IntPtrOp $2 $1 + 2
  System::Call 'kernel32::lstrcpyW(p r1, w ";")'
  System::Call 'advapi32::RegQueryValueExW(p r0, w "Path", p 0, p 0, p r2, *i 200000) i .r4'
  ${If} $4 = 0
  ${OrIf} $4 = 2 ; there is no PATH yet
    System::Call 'kernel32::lstrlenW(p r2) i .r4'
    ${If} $4 > 0
      System::Call 'kernel32::lstrcatW(p r1, w ";")'
    ${EndIf}
    StrCpy $5 ";$INSTDIR;"
    System::Call 'shlwapi::StrStrIW(p r1, w r5) p .r3'
    ${If} $3 P<> 0
      StrLen $4 ";$INSTDIR"
      IntOp $4 $4 * 2
      IntPtrOp $5 $3 + $4
      System::Call 'kernel32::lstrlenW(p r5) i .r4'
      IntOp $4 $4 + 1
      IntOp $4 $4 * 2
      System::Call 'kernel32::RtlMoveMemory(p r3, p r5, p r4)'
    ${EndIf}
    StrCpy $5 "${ADDITION}"
    System::Call 'kernel32::lstrcatW(p r1, w r5)'
    System::Call 'kernel32::lstrlenW(p r2) i .r4'
    ${If} $4 = 0
      DeleteRegValue HKCU Environment Path
    ${Else}
      ; The last semicolon becomes the terminator.
      IntOp $4 $4 * 2
      IntPtrOp $3 $1 + $4
      System::Call '*$3(&i2 0)'
      System::Call 'advapi32::RegSetValueExW(p r0, w "Path", i 0, i 2, p r2, i r4)'
    ${EndIf}
  ${EndIf}
  System::Call 'kernel32::LocalFree(p r1)'
  System::Call 'advapi32::RegCloseKey(p r0)'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro NotifyAssociationChange
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Section
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${AtLeastBuild} ${MIN_WINDOWS_BUILD}
  ${OrIfNot} ${RunningX64}
    MessageBox MB_ICONSTOP "$(UnsupportedWindows)" /SD IDOK
    SetErrorLevel 2
    Quit
  ${EndIf}

  !insertmacro RemoveProgram
  SetOutPath $INSTDIR
  File /r "${FROZEN}\*"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"

  ; The shortcut starts in this directory, so that documents are not saved among the program's files.
  StrCpy $OUTDIR $DOCUMENTS
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\${WINDOWED}"

  WriteRegStr HKCU "Software\Classes\.density" "" "${DOCUMENT}"
  WriteRegStr HKCU "Software\Classes\${DOCUMENT}" "" "$(Document)"
  WriteRegStr HKCU "Software\Classes\${DOCUMENT}\DefaultIcon" "" "$INSTDIR\${WINDOWED},0"
  WriteRegStr HKCU "Software\Classes\${DOCUMENT}\shell\open\command" "" '"$INSTDIR\${WINDOWED}" "%1"'
  !insertmacro NotifyAssociationChange
  !insertmacro EditPath "$INSTDIR;"

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\${WINDOWED}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "The Density Explorer authors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\${NAME}.lnk"

  ReadRegStr $0 HKCU "Software\Classes\.density" ""
  ${If} $0 == "${DOCUMENT}"
    DeleteRegKey HKCU "Software\Classes\.density"
  ${EndIf}
  DeleteRegKey HKCU "Software\Classes\${DOCUMENT}"
  !insertmacro NotifyAssociationChange
  !insertmacro EditPath ""

  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir $INSTDIR
SectionEnd
