//- bytes_of
inline Slice<const uint8_t> bytes_of(string_view text) { return {(const uint8_t*)text.data(), text.size()}; }
//- text_of
inline string_view text_of(Slice<const uint8_t> bytes) { return {(const char*)bytes.data(), bytes.size()}; }
//- utf8 ascii
inline string utf8(char c) { return string(1, c); }
//- utf8 unicode
inline string utf8(char32_t c) {
    if (c < 0x80) return string(1, char(c));
    int more = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    string text(1, char((0xff80 >> more) | (c >> (6 * more))));
    while (more-- > 0) text += char(0x80 | ((c >> (6 * more)) & 0x3f));
    return text;
}
//- skip_utf8
// Takes one character off the text, or else as much as could have been the start of one.
inline bool skip_utf8(string_view& text) {
    uint8_t lead = text[0];
    text.remove_prefix(1);
    if (lead < 0xc2 || lead > 0xf4) return lead < 0x80;
    uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3; more > 0; --more, least = 0x80, most = 0xbf) {
        if (text.empty() || uint8_t(text[0]) < least || uint8_t(text[0]) > most) return false;
        text.remove_prefix(1);
    }
    return true;
}
//- is_utf8
inline bool is_utf8(string_view text) {
    while (!text.empty()) {
        if (!skip_utf8(text)) return false;
    }
    return true;
}
//- mended_utf8
inline string mended_utf8(string_view text) {
    string result;
    while (!text.empty()) {
        string_view start = text;
        result += skip_utf8(text) ? start.substr(0, start.size() - text.size()) : "\xef\xbf\xbd";
    }
    return result;
}
//- next_char ascii
inline char next_char(string_view& text) {
    char c = text.front();
    text.remove_prefix(1);
    return c;
}
//- next_char unicode
// Takes the first character off UTF-8 text.
inline char32_t next_char(string_view& text) {
    uint8_t lead = text[0];
    int size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    char32_t c = size == 1 ? lead : lead & (0x7f >> size);
    for (int i = 1; i < size; ++i) c = (c << 6) | (text[i] & 0x3f);
    text.remove_prefix(size);
    return c;
}
//- last_char ascii
inline char last_char(string_view& text) {
    char c = text.back();
    text.remove_suffix(1);
    return c;
}
//- last_char unicode
// Takes the last character off UTF-8 text.
inline char32_t last_char(string_view& text) {
    size_t start = text.size() - 1;
    while ((text[start] & 0xc0) == 0x80) --start;
    string_view last = text.substr(start);
    text = text.substr(0, start);
    return next_char(last);
}
//- first_chars
inline string_view first_chars(string_view text, size_t count) {
    string_view rest = text;
    while (count-- > 0 && !rest.empty()) next_char(rest);
    return text.substr(0, text.size() - rest.size());
}
//- is_ascii_space
inline bool is_ascii_space(char32_t c) { return c <= ' ' && (c == ' ' || (c >= '\t' && c <= '\r' && c != '\v')); }
//- is_space ascii
inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
//- is_space unicode
inline bool is_space(char32_t c) {
    if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
    return (c >= 0x2000 && c <= 0x200a) || U"\x85\xa0\x1680\x2028\x2029\x202f\x205f\x3000"sv.find(c) != string::npos;
}
//- is_digit
inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
//- is_lower
inline bool is_lower(char32_t c) { return c >= 'a' && c <= 'z'; }
//- is_upper
inline bool is_upper(char32_t c) { return c >= 'A' && c <= 'Z'; }
//- is_letter
inline bool is_letter(char32_t c) { return is_lower(c | 32); }
//- is_latin_upper
inline bool is_latin_upper(char32_t c) { return is_upper(c) || (c >= 0xc0 && c <= 0xde && c != 0xd7); }
//- is_latin_lower
inline bool is_latin_lower(char32_t c) {
    return is_lower(c) || c == 0xaa || c == 0xb5 || c == 0xba || (c >= 0xdf && c != 0xf7);
}
//- is_latin_number
inline bool is_latin_number(char32_t c) {
    return is_digit(c) || c == 0xb2 || c == 0xb3 || c == 0xb9 || (c >= 0xbc && c <= 0xbe);
}
//- table_numbers
// The numbers of one of Unicode's tables. Each is in base 26, with a capital for its last digit.
inline vector<unsigned> table_numbers(string_view table) {
    vector<unsigned> numbers;
    unsigned number = 0;
    for (char digit : table) {
        number = 26 * number + (digit | 32) - 'a';
        if (digit < 'a') numbers.push_back(exchange(number, 0));
    }
    return numbers;
}
//- in_class
// Whether a character outside ASCII is in a class, given the distances between its bounds.
inline bool in_class(char32_t c, const vector<unsigned>& distances) {
    size_t passed = 0;
    for (unsigned bound = 128; passed < distances.size() && c >= (bound += distances[passed]);) ++passed;
    return passed % 2 == 1;
}
//- is_unicode_upper
inline bool is_unicode_upper(char32_t c) {
    static const auto table = table_numbers(@UPPERCASE);
    return c < 128 ? is_upper(c) : in_class(c, table);
}
//- is_unicode_lower
inline bool is_unicode_lower(char32_t c) {
    static const auto table = table_numbers(@LOWERCASE);
    return c < 128 ? is_lower(c) : in_class(c, table);
}
//- is_unicode_letter
inline bool is_unicode_letter(char32_t c) {
    static const auto table = table_numbers(@ALPHABETIC);
    return c < 128 ? is_letter(c) : in_class(c, table);
}
//- is_unicode_number
inline bool is_unicode_number(char32_t c) {
    static const auto table = table_numbers(@NUMERIC);
    return c < 128 ? is_digit(c) : in_class(c, table);
}
//- to_lower
template <class T> T to_lower(T c) { return is_upper(c) ? T(c + 32) : c; }
//- to_upper
template <class T> T to_upper(T c) { return is_lower(c) ? T(c - 32) : c; }
//- equal_ignoring_case
inline bool equal_ignoring_case(string_view a, string_view b) {
    return equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return to_lower(x) == to_lower(y); });
}
//- lowercase
inline string lowercase(string_view text) {
    string result(text);
    for (char& c : result) c = to_lower(c);
    return result;
}
//- uppercase
inline string uppercase(string_view text) {
    string result(text);
    for (char& c : result) c = to_upper(c);
    return result;
}
//- change_case
// Changes the case in place. The text may be a view of part of a string.
template <class Text, class Unit> void change_case(Text&& text, Unit (*change)(Unit)) {
    for (const Unit& c : text) const_cast<Unit&>(c) = change(c);
}
//- is_ascii
inline bool is_ascii(string_view text) {
    return all_of(text.begin(), text.end(), [](uint8_t byte) { return byte < 128; });
}
//- is_boundary
inline bool is_boundary(string_view text, size_t at) { return at == text.size() || (text[at] & 0xc0) != 0x80; }
//- recased
// A character outside ASCII in the other case. The table has six numbers for each run of characters: the distance from
// the start of the run before, its width, its step, and the three characters, or zeros, that its first becomes.
inline string recased(char32_t c, const vector<unsigned>& table) {
    for (size_t i = 0, first = 0; i < table.size() && c >= (first += table[i]); i += 6) {
        if (c - first > table[i + 1] || (c - first) % table[i + 2] != 0) continue;
        string text = utf8(char32_t(table[i + 3] + (c - first)));
        for (size_t j = i + 4; j < i + 6 && table[j] != 0; ++j) text += utf8(table[j]);
        return text;
    }
    return utf8(c);
}
//- unicode_upper
inline string unicode_upper(char32_t c) {
    static const auto table = table_numbers(@TO_UPPER);
    return c < 128 ? utf8(to_upper(c)) : recased(c, table);
}
//- unicode_lower
inline string unicode_lower(char32_t c) {
    static const auto table = table_numbers(@TO_LOWER);
    return c < 128 ? utf8(to_lower(c)) : recased(c, table);
}
//- unicode_uppercase
inline string unicode_uppercase(string_view text) {
    string result;
    while (!text.empty()) result += unicode_upper(next_char(text));
    return result;
}
//- meets_cased
// Whether the first character that is taken, apart from accents and the like, has a case.
inline bool meets_cased(string_view text, char32_t (*take)(string_view&)) {
    static const auto ignorable = table_numbers(@CASE_IGNORABLE);
    static const auto cased = table_numbers(@CASED);
    while (!text.empty()) {
        char32_t c = take(text);
        bool is_ignorable = c < 128 ? "'.:^`"sv.find(char(c)) != string::npos : in_class(c, ignorable);
        if (!is_ignorable) return c < 128 ? is_letter(c) : in_class(c, cased);
    }
    return false;
}
//- unicode_lowercase
inline string unicode_lowercase(string_view text) {
    string result;
    for (string_view rest = text; !rest.empty();) {
        string_view before = text.substr(0, text.size() - rest.size());
        char32_t c = next_char(rest);
        bool is_final_sigma = c == 0x3a3 && meets_cased(before, last_char) && !meets_cased(rest, next_char);
        result += is_final_sigma ? utf8(0x3c2) : unicode_lower(c);
    }
    return result;
}
//- starts_with
inline bool starts_with(string_view text, string_view start) { return text.substr(0, start.size()) == start; }
//- ends_with
inline bool ends_with(string_view text, string_view end) {
    return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}
//- without_leading
template <class Test> string_view without_leading(string_view text, Test&& test) {
    for (string_view rest = text; !rest.empty() && test(next_char(rest));) text = rest;
    return text;
}
//- without_trailing
template <class Test> string_view without_trailing(string_view text, Test&& test) {
    for (string_view rest = text; !rest.empty() && test(last_char(rest));) text = rest;
    return text;
}
//- without_prefixes
inline string_view without_prefixes(string_view text, string_view prefix) {
    while (!prefix.empty() && starts_with(text, prefix)) text.remove_prefix(prefix.size());
    return text;
}
//- without_suffixes
inline string_view without_suffixes(string_view text, string_view suffix) {
    while (!suffix.empty() && ends_with(text, suffix)) text.remove_suffix(suffix.size());
    return text;
}
//- trimmed
inline string_view trimmed(string_view text) { return without_trailing(without_leading(text, is_space), is_space); }
//- find_linearly
// Finds `part` in linear time, which `string::find` does not promise.
template <class Text> size_t find_linearly(Text text, size_t size, Text part, size_t length) {
    if (length > size) return string::npos;
    vector<size_t> border(length);
    for (size_t i = 1, matched = 0; i < length; ++i) {
        while (matched > 0 && part[i] != part[matched]) matched = border[matched - 1];
        border[i] = matched += part[i] == part[matched];
    }
    for (size_t i = 0, matched = 0; i < size; ++i) {
        while (matched > 0 && text[i] != part[matched]) matched = border[matched - 1];
        if (text[i] == part[matched] && ++matched == length) return i + 1 - length;
    }
    return string::npos;
}
//- find_text
inline size_t find_text(string_view text, string_view part) {
    if (part.size() <= 64) return text.find(part);
    return find_linearly(text.begin(), text.size(), part.begin(), part.size());
}
//- find_last_text
inline size_t find_last_text(string_view text, string_view part) {
    if (part.size() <= 64) return text.rfind(part);
    size_t at = find_linearly(text.rbegin(), text.size(), part.rbegin(), part.size());
    return at == text.npos ? at : text.size() - at - part.size();
}
//- find_char
template <class Test> size_t find_char(string_view text, Test&& test) {
    string_view rest = without_leading(text, [&](auto c) { return !test(c); });
    return rest.empty() ? text.npos : text.size() - rest.size();
}
//- find_last_char
template <class Test> size_t find_last_char(string_view text, Test&& test) {
    while (!text.empty()) {
        if (test(last_char(text))) return text.size();
    }
    return text.npos;
}
//- replaced
inline string replaced(string_view text, string_view from, string_view to, size_t most = SIZE_MAX) {
    string result;
    for (size_t at; most > 0 && (at = find_text(text, from)) != text.npos; --most) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
        if (from.empty() && text.empty()) break;
        if (from.empty()) result += utf8(next_char(text));
    }
    return result.append(text);
}
//- replaced_chars
template <class Test> string replaced_chars(string_view text, Test&& test, string_view to) {
    string result;
    while (!text.empty()) {
        auto c = next_char(text);
        result += test(c) ? string(to) : utf8(c);
    }
    return result;
}
//- has_word
// Takes the spaces off the start of the text, and says whether anything is left.
inline bool has_word(string_view& text) { return !(text = without_leading(text, is_space)).empty(); }
//- next_word
inline string_view next_word(string_view& text) {
    string_view word = text.substr(0, find_char(text, is_space));
    text.remove_prefix(word.size());
    return word;
}
//- has_token
// Takes the ASCII spaces off the start of the text, and says whether anything is left.
inline bool has_token(string_view& text) {
    while (!text.empty() && is_ascii_space(uint8_t(text[0]))) text.remove_prefix(1);
    return !text.empty();
}
//- next_token
inline string_view next_token(string_view& text) {
    size_t size = 0;
    while (size < text.size() && !is_ascii_space(uint8_t(text[size]))) ++size;
    return exchange(text, text.substr(size)).substr(0, size);
}
//- word_at
// Returns the first word from `at` on, and moves `at` past it.
inline string_view word_at(string_view text, size_t& at) {
    size_t start = text.find_first_not_of(" \t\n\v\f\r", at);
    at = min(text.find_first_of(" \t\n\v\f\r", start), text.size());
    return text.substr(start, at - start);
}
//- last_word
template <class Test> string_view last_word(string_view& text, Test is_gap) {
    string_view whole = without_trailing(text, is_gap);
    text = without_trailing(whole, [&](auto c) { return !is_gap(c); });
    return whole.substr(text.size());
}
//- next_line
inline string_view next_line(string_view& text) {
    size_t end = text.find('\n');
    if (end == text.npos) return exchange(text, "");
    size_t size = end > 0 && text[end - 1] == '\r' ? end - 1 : end;
    return exchange(text, text.substr(end + 1)).substr(0, size);
}
//- last_line
inline string_view last_line(string_view& text) {
    size_t start = text.substr(0, text.size() - 1).rfind('\n') + 1;
    string_view last = exchange(text, text.substr(0, start)).substr(start);
    return next_line(last);
}
//- next_piece
// Takes what is before a separator of `size` bytes. After the last piece, there is no text.
inline string_view next_piece(optional<string_view>& text, size_t separator, size_t size) {
    if (separator == string::npos) return *exchange(text, nullopt);
    return exchange(text, text->substr(separator + size))->substr(0, separator);
}
//- last_piece
// Takes what is after a separator of `size` bytes. After the first piece, there is no text.
inline string_view last_piece(optional<string_view>& text, size_t separator, size_t size) {
    if (separator == string::npos) return *exchange(text, nullopt);
    return exchange(text, text->substr(0, separator))->substr(separator + size);
}
//- char_size
inline size_t char_size(string_view text, size_t at) {
    return at == text.npos ? 0 : first_chars(text.substr(at), 1).size();
}
//- padded
// Pads the text to `width`. `align` is '<', '^' or '>'.
inline string padded(string_view text, size_t width, char align, string_view fill = " ") {
    for (char c : text) width -= width > 0 && (c & 0xc0) != 0x80;
    size_t before = align == '<' ? 0 : align == '^' ? width / 2 : width;
    string result;
    for (size_t i = 0; i <= width; ++i) result.append(i == before ? text : fill);
    return result;
}
//- in_quotes
// Quotes text as `{:?}` does, except that characters past Latin-1 are never escaped.
inline string in_quotes(string_view text, char mark) {
    string result(1, mark);
    for (char c : text) {
        if (result.back() == '\xc2' && (uint8_t(c) <= 0xa0 || c == '\xad')) {
            result.replace(result.size() - 1, 1, "\\u{" + in_radix(unsigned(uint8_t(c)), 16) + "}");
            continue;
        }
        size_t escape = "\0\t\r\n\\"sv.find(c);
        if (escape != text.npos || c == mark) {
            result += {'\\', c == mark ? mark : "0trn\\"[escape]};
        } else if (uint8_t(c) < ' ' || c == 127) {
            result += "\\u{" + in_radix(unsigned(c), 16) + "}";
        } else {
            result += c;
        }
    }
    return result + mark;
}
