@echo off
rem Runs Jointly from its archive. See docs/install.md.
setlocal EnableExtensions DisableDelayedExpansion
for %%d in ("%~dp0..\lib") do set "lib=%%~fd"

set "jdk="
if defined JAVA_HOME set "folder=%JAVA_HOME:"=%"
if defined JAVA_HOME call :try
for %%j in (java.exe) do set "java=%%~dp$PATH:j"
if defined java set "folder=%java%.."
if defined java call :try
for %%v in ("Eclipse Adoptium" "Java" "Microsoft" "Zulu" "Amazon Corretto" "BellSoft") do (
  set "parent=%ProgramFiles%\%%~v"
  call :search
)
set "parent=%USERPROFILE%\.jdks"
call :search
if defined jdk goto run
echo jointly: no JDK 25 or later was found; install one, or set JAVA_HOME to its folder 1>&2
exit /b 3

:run
rem Java refuses to start with two collectors, so none is named if the user's options may name one.
set "given=."
if defined JAVA_TOOL_OPTIONS set "given=%given% %JAVA_TOOL_OPTIONS:"=%"
if defined JDK_JAVA_OPTIONS set "given=%given% %JDK_JAVA_OPTIONS:"=%"
if defined _JAVA_OPTIONS set "given=%given% %_JAVA_OPTIONS:"=%"
if defined JOINTLY_JAVA_OPTS set "given=%given% %JOINTLY_JAVA_OPTS:"=%"
set "rest=%given:+UseG1GC=%"
set "rest=%rest:+UseParallelGC=%"
set "rest=%rest:+UseZGC=%"
set "rest=%rest:+UseShenandoahGC=%"
set "rest=%rest:+UseEpsilonGC=%"
set "rest=%rest:-UseSerialGC=%"
set "rest=%rest:+AggressiveHeap=%"
set "rest=%rest:@=%"
set "rest=%rest:XX:Flags=%"
set "rest=%rest:VMOptionsFile=%"
set "collector="
if "%rest%"=="%given%" set "collector=-XX:+UseSerialGC"

rem A JVM that cannot start exits with 1, so its status is translated; see Launcher.java.
set "ERRORLEVEL="
"%jdk%\bin\java.exe" "@%lib%\java.options" %collector% %JOINTLY_JAVA_OPTS% -Djointly.launcher=0 "-Djointly.home=%lib%" -jar "%lib%\jointly.jar" %*
set "status=%ERRORLEVEL%"
if %status% EQU 130 exit /b 130
set /a "verdict=status - 64"
if %status% GEQ 64 if %status% LEQ 67 exit /b %verdict%
echo jointly: Java could not start, or ended with no answer ^(its status was %status%^) 1>&2
exit /b 3

:search
if defined jdk exit /b
if not exist "%parent%" exit /b
for /f "delims=" %%d in ('dir /b /ad "%parent%"') do (
  set "folder=%parent%\%%d"
  call :try
)
exit /b

rem Takes the folder if it is the first with Java 25 or later. It comes in a variable, since an
rem argument of `call` would be expanded twice.
:try
if defined jdk exit /b
if not exist "%folder%\bin\java.exe" exit /b
if not exist "%folder%\release" exit /b
set "version="
for /f "usebackq tokens=1,2 delims==" %%a in ("%folder%\release") do if "%%a"=="JAVA_VERSION" set "version=%%~b"
for /f "delims=.-+" %%m in ("%version%") do if %%m GEQ 25 set "jdk=%folder%"
exit /b
