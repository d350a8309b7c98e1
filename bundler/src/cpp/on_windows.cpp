// Linked into each program on Windows, so that a stack overflow ends it at once and with its own code. Unwinding needs
// more stack than is left, and Wine then reports that the program succeeded.
#define WIN32_LEAN_AND_MEAN
// Older MinGWs declare only what Windows XP had.
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0601
#include <windows.h>

namespace {

LONG CALLBACK onException(EXCEPTION_POINTERS* raised) {
    const DWORD code = raised->ExceptionRecord->ExceptionCode;
    if (code == EXCEPTION_STACK_OVERFLOW) TerminateProcess(GetCurrentProcess(), code);
    return EXCEPTION_CONTINUE_SEARCH;
}

struct Start {
    Start() {
        ULONG roomForHandler = 32 << 10;
        SetThreadStackGuarantee(&roomForHandler);
        AddVectoredExceptionHandler(1, onException);
    }
} start;

}  // namespace
