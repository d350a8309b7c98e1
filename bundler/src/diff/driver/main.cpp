// The driver's main: feeds cases to arena_call. It avoids `read`, `write` and `time`, which solutions use as globals.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <chrono>
#else
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#endif

void arena_call(bool tidy);

namespace {

enum Pace { Batched, Careful, Isolated, Fresh };
const long long flushInterval = 2000000;
const long long outputPerRun = 16 << 20;

FILE* input;
FILE* output;
const char* cursor;
long long written;
// Answers are buffered here, since an fwrite for each number would take longer than many solutions do.
char pending[1 << 16];
size_t pendingSize;

void sendPending() {
    fwrite(pending, 1, pendingSize, output);
    pendingSize = 0;
}

#ifdef _WIN32
long long now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

template <class Work>
bool isolate(Work work) {
    work();
    return false;
}
#else
long long now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// Runs `work` in a forked child. Returns whether this process is still clean enough to run another case.
template <class Work>
bool isolate(Work work) {
    // The child's exit status after it has answered. It is not 0, so that a solution's own exit(0) is a failure.
    const int answered = 77;
    const pid_t child = fork();
    if (child == 0) {
        work();
        _exit(answered);
    }
    int status;
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != answered) _exit(1);
    return true;
}
#endif

bool next(long long& number) { return fread(&number, 8, 1, input) == 1; }

}  // namespace

const char* arena_get_bytes(long long size) { return (cursor += size) - size; }

long long arena_get_whole() {
    long long number;
    memcpy(&number, arena_get_bytes(8), 8);
    return number;
}

double arena_get_real() {
    double number;
    memcpy(&number, arena_get_bytes(8), 8);
    return number;
}

void arena_put_bytes(const char* bytes, long long size) {
    written += size;
    if (pendingSize + size > sizeof pending) {
        sendPending();
        fwrite(bytes, 1, size, output);
    } else {
        memcpy(pending + pendingSize, bytes, size);
        pendingSize += size;
    }
}

void arena_put_whole(long long number) { arena_put_bytes(reinterpret_cast<const char*>(&number), 8); }
void arena_put_real(double number) { arena_put_bytes(reinterpret_cast<const char*>(&number), 8); }

int main() {
    const long long pace = atoll(getenv("CARGO_ARENA_PACE")), slice = atoll(getenv("CARGO_ARENA_SLICE"));
    input = fopen("../cases", "rb");
    output = fopen(getenv("CARGO_ARENA_ANSWERS"), "wb");
    if (!input || !output) return 2;
    static char buffer[1 << 16];
    setvbuf(input, buffer, _IOFBF, sizeof buffer);
    setvbuf(output, NULL, _IONBF, 0);

    long long size;
    char* arguments = NULL;
    const long long started = now();
    long long flushed = started, last = started;
    while (last - started <= slice && written < outputPerRun && next(size)) {
        cursor = arguments = static_cast<char*>(realloc(arguments, size + 1));
        if (fread(arguments, 1, size, input) != static_cast<size_t>(size)) return 2;
        const auto answer = [&] {
            const long long before = pace == Batched ? last : now();
            arena_put_whole(1);
            arena_call(pace < Isolated);
            last = now();
            arena_put_whole(last - before);
            if (pace != Batched || last - flushed > flushInterval) {
                sendPending();
                flushed = last;
            }
        };
        if (pace != Isolated) {
            answer();
        } else if (isolate(answer)) {
            last = now();
        } else {
            break;
        }
    }
    arena_put_whole(0);
    sendPending();
    fflush(NULL);
    _exit(0);
}
