//- append_input
// Appends the rest of the input, and returns its size.
template <class Bytes> size_t append_input(istream& in, Bytes& bytes) {
    size_t before = bytes.size();
    char buffer[1 << 14];
    while (in.read(buffer, sizeof buffer).gcount() > 0) bytes.insert(bytes.end(), buffer, buffer + in.gcount());
    return bytes.size() - before;
}
//- read_block
template <class Bytes> size_t read_block(istream& in, Bytes&& bytes) {
    return in.read((char*)bytes.data(), bytes.size()).gcount();
}
//- read_through
// The input up to and with the next `end`.
inline string read_through(istream& in, char end) {
    string text;
    if (getline(in, text, end) && !in.eof()) text += end;
    return text;
}
//- read_line
// Reads a line, without its line end.
inline bool read_line(istream& in, string& line) {
    if (!getline(in, line)) return false;
    if (!in.eof() && !line.empty() && line.back() == '\r') line.pop_back();
    return true;
}
//- read_float
// Reads a float. `>>` would reject `inf`, `NaN` and numbers beyond the type's range.
template <class T> T read_float(istream& in) {
    string word;
    in >> word;
    return sizeof(T) == sizeof(float) ? strtof(word.c_str(), nullptr) : T(strtod(word.c_str(), nullptr));
}
//- has_number
// Skips white space and bytes outside ASCII, and says whether any input is left.
inline bool has_number() {
    while ((cin >> ws).peek() > 127) cin.get();
    return !cin.eof();
}
//- read_number
template <class T> T read_number() {
    T value = 0;
    if (has_number()) cin >> value;
    return value;
}
//- read_bytes
inline istream& operator>>(istream& in, vector<uint8_t>& bytes) {
    if (string word; in >> word) bytes.assign(word.begin(), word.end());
    return in;
}
//- read_chars
// Reads a word of UTF-8.
inline istream& operator>>(istream& in, vector<char32_t>& chars) {
    string word;
    in >> word;
    for (uint8_t byte : word) {
        if (byte >> 6 == 2) chars.back() = chars.back() << 6 | (byte & 63);
        else chars.push_back(byte & (byte < 0xc0 ? 127 : byte < 0xe0 ? 31 : byte < 0xf0 ? 15 : 7));
    }
    return in;
}
//- read_char
// Reads a word of one character in UTF-8.
inline istream& operator>>(istream& in, char32_t& c) {
    string word;
    in >> word;
    c = word.size() == 1 ? word[0] : word[0] & (127 >> word.size());
    for (size_t i = 1; i < word.size(); ++i) c = c << 6 | (word[i] & 63);
    return in;
}
//- unread
// What was taken from standard input, and is still to be read.
inline string_view unread;
//- read_directly
// Reads the bytes that have arrived on standard input, up to `size`.
inline size_t read_directly(void* buffer, size_t size) {
    if (cin.tie()) cout.flush();
    return max<long>(::read(STDIN_FILENO, buffer, min<size_t>(size, 1 << 30)), 0);
}
//- unread_text
inline string_view unread_text() {
    static char buffer[8192];
    if (unread.empty()) unread = {buffer, read_directly(buffer, sizeof buffer)};
    return unread;
}
//- skip_input
inline size_t skip_input(size_t count) { return unread.remove_prefix(min(count, unread.size())), count; }
//- read_some
template <class Bytes> size_t read_some(Bytes&& bytes) {
    if (unread.empty() && bytes.size() >= 8192) return read_directly(bytes.data(), bytes.size());
    return skip_input(unread_text().copy((char*)bytes.data(), bytes.size()));
}
//- open_file
// Opens a file, which stays open until the program ends.
inline fstream* open_file(string_view name, ios::openmode mode) {
    static list<fstream> files;
    for (fstream& file : files) file.flush();
    return &files.emplace_back(string(name), mode | ios::binary);
}
//- file_exists
inline bool file_exists(const string& name) { return access(name.c_str(), F_OK) == 0; }
//- Writer
// Flushes its stream where Rust's `BufWriter` would be dropped.
struct Writer {
    ~Writer() { cout.flush(); }
};
//- with_stack
#ifdef __linux__
#include <ucontext.h>
// Runs the task on a stack of its own, with a margin since C++'s frames may be larger than Rust's.
inline void with_stack(size_t bytes, function<void()> task) {
    bytes += min<size_t>(bytes, 16 << 20);
    static function<void()>* current;
    current = &task;
    ucontext_t inside, outside;
    getcontext(&inside);
    unique_ptr<char[]> stack(new char[bytes]);
    inside.uc_stack.ss_sp = stack.get();
    inside.uc_stack.ss_size = bytes;
    inside.uc_link = &outside;
    makecontext(&inside, [] { (*current)(); }, 0);
    swapcontext(&outside, &inside);
}
#else
inline void with_stack(size_t, function<void()> task) { task(); }
#endif
//- nanos_of
template <class Clock> long long nanos_of() { return chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }
