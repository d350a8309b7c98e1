long long arena_get_whole();
double arena_get_real();
const char* arena_get_bytes(long long);
void arena_put_whole(long long);
void arena_put_real(double);
void arena_put_bytes(const char*, long long);

template <class arena_string>
void arena_get_text(arena_string& arena_text) {
    long long arena_size = arena_get_whole();
    arena_text.assign(arena_get_bytes(arena_size), arena_size);
}

template <class arena_string>
void arena_put_text(const arena_string& arena_text) {
    arena_put_whole(arena_text.size());
    arena_put_bytes(arena_text.data(), arena_text.size());
}

void arena_call(bool arena_tidy) {
    // BODY
}
