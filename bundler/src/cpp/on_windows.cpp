// Linked into each program on Windows, so that two kinds of crash have codes of their own. Under msvcrt, an abort is
// otherwise exit status 3. After a stack overflow, unwinding needs more stack than is left, and Wine then reports that
// the program succeeded.
#define WIN32_LEAN_AND_MEAN
// Older MinGWs declare only what Windows XP had.
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0601
#include <signal.h>
#include <stdio.h>
#include <windows.h>

namespace {

LONG CALLBACK onException(EXCEPTION_POINTERS* raised) {
    const DWORD code = raised->ExceptionRecord->ExceptionCode;
    if (code == EXCEPTION_STACK_OVERFLOW) TerminateProcess(GetCurrentProcess(), code);
    return EXCEPTION_CONTINUE_SEARCH;
}

void onAbort(int) {
    const DWORD statusFatalAppExit = 0x40000015;
    TerminateProcess(GetCurrentProcess(), statusFatalAppExit);
}

struct Start {
    Start() {
        ULONG roomForHandler = 32 << 10;
        SetThreadStackGuarantee(&roomForHandler);
        AddVectoredExceptionHandler(1, onException);
        signal(SIGABRT, onAbort);
        // msvcrt buffers stderr when it is a pipe, and a crash would lose what was printed.
        setvbuf(stderr, NULL, _IONBF, 0);
    }
} start;

}  // namespace
