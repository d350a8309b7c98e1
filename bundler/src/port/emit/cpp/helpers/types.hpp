//- Slice
// A view of consecutive elements.
template <class T> struct Slice {
    T* first = nullptr;
    size_t count = 0;

    Slice() {}
    Slice(T* first, size_t count) : first(first), count(count) {}
    template <class Items, class = decltype(declval<Items&>().data())>
    Slice(Items&& items) : first(items.data()), count(items.size()) {}
    size_t size() const { return count; }
    bool empty() const { return count == 0; }
    T* data() const { return first; }
    T* begin() const { return first; }
    T* end() const { return first + count; }
    T& operator[](size_t index) const { return first[index]; }
};
//- Slice.back
    T& back() const { return first[count - 1]; }
//- Slice.equal
    bool operator==(Slice other) const { return equal(begin(), end(), other.begin(), other.end()); }
//- Slice.less
    bool operator<(Slice other) const { return lexicographical_compare(begin(), end(), other.begin(), other.end()); }
//- subslice
template <class Items> auto subslice(Items&& items, size_t from, size_t to) {
    return Slice<remove_reference_t<decltype(*items.data())>>(items.data() + from, to - from);
}
//- Ref
// A pointer that compares as what it points to.
template <class T> struct Ref {
    const T* target;

    Ref(const T* target = nullptr) : target(target) {}
    const T& operator*() const { return *target; }
    const T* operator->() const { return target; }
};
//- Ref.equal
    bool operator==(Ref other) const {
        return target && other.target ? *target == *other : target == other.target;
    }
//- Ref.less
    bool operator<(Ref other) const { return target && other.target && *target < *other; }
//- lvalue
// Gives a temporary an address, which is valid to the end of the statement.
template <class T> T& lvalue(T&& value) { return value; }
//- Box
// A value on the heap, which is copied with its owner.
template <class T> struct Box {
    unique_ptr<T> target;

    Box() {}
    Box(const Box& other) : target(other.target ? new T(*other) : nullptr) {}
    Box(Box&&) noexcept = default;
    Box& operator=(Box other) noexcept {
        target.swap(other.target);
        return *this;
    }
    T& operator*() const { return *target; }
    T* operator->() const { return target.get(); }
};
//- Box.equal
    bool operator==(const Box& other) const {
        return target && other.target ? *target == *other : target == other.target;
    }
//- Box.less
    bool operator<(const Box& other) const { return target && other.target && *target < *other; }
//- boxed
template <class T> Box<T> boxed(T value) {
    Box<T> box;
    box.target.reset(new T(move(value)));
    return box;
}
//- boxed_from
// Boxes what `make` returns, so that a large value does not pass through the stack.
template <class Make> auto boxed_from(Make make) {
    Box<decltype(make())> box;
    box.target.reset(new auto(make()));
    return box;
}
//- adopted
template <class T> Box<T> adopted(T* target) {
    Box<T> box;
    box.target.reset(target);
    return box;
}
//- Rc
// A shared value, which compares as that value does.
template <class T> struct Rc {
    shared_ptr<T> target;

    T& operator*() const { return *target; }
    T* operator->() const { return target.get(); }
};
//- Rc.equal
    bool operator==(const Rc& other) const {
        return target && other.target ? *target == *other : target == other.target;
    }
//- Rc.less
    bool operator<(const Rc& other) const { return target && other.target && *target < *other; }
//- shared
template <class T> Rc<T> shared(T value) { return {make_shared<T>(move(value))}; }
//- owning
// A trait object that owns its value.
template <class Object, class Kind, class T> Object owning(Kind kind, T value) {
    auto target = make_shared<T>(move(value));
    return {kind, target.get(), target};
}
//- borrowing
// A trait object that refers to another's value.
template <class Object> Object borrowing(const Object& owner) { return {owner.kind, owner.object, nullptr}; }
//- Cell
template <class T> struct Cell {
    mutable T value;
};
//- Cell.equal
    bool operator==(const Cell& other) const { return value == other.value; }
//- Cell.less
    bool operator<(const Cell& other) const { return value < other.value; }
//- Alive
// A drop flag: whether a value has yet to be dropped. A move clears the source's.
struct Alive {
    bool value;

    Alive(bool value = false) : value(value) {}
    Alive(const Alive&) = default;
    Alive(Alive&& other) noexcept : value(other.end()) {}
    void operator=(Alive other) noexcept { value = other.value; }
    bool end() { return exchange(value, false); }
};
//- Reverse
template <class T> struct Reverse {
    T value;
};
//- Reverse.equal
    bool operator==(const Reverse& other) const { return value == other.value; }
//- Reverse.less
    bool operator<(const Reverse& other) const { return other.value < value; }
//- Reverse.hash
    auto fields() const { return tie(value); }
//- Wrapping
template <class T> struct Wrapping {
    T value;
};
//- Wrapping.equal
    bool operator==(Wrapping other) const { return value == other.value; }
//- Wrapping.less
    bool operator<(Wrapping other) const { return value < other.value; }
//- Wrapping.hash
    auto fields() const { return tie(value); }
//- OrderedFloat
// A float with a total order, in which NaN is the greatest.
template <class T> struct OrderedFloat {
    T value;
};
//- OrderedFloat.equal
    bool operator==(OrderedFloat other) const { return isnan(value) ? isnan(other.value) : value == other.value; }
//- OrderedFloat.less
    bool operator<(OrderedFloat other) const { return !isnan(value) && !(value >= other.value); }
//- OrderedFloat.hash
    size_t fields() const { return isnan(value) ? 0 : hash<T>()(value); }
//- Range
template <class T> struct Range {
    T start, end;
};
//- Range.equal
    bool operator==(const Range& other) const { return start == other.start && end == other.end; }
//- Range.hash
    auto fields() const { return tie(start, end); }
//- Err
template <class E> struct Err {
    E error;
};
//- Result
template <class T, class E> struct Result {
    bool is_ok = true;
    T value{};
    E error{};

    Result() {}
    Result(T value) : value(move(value)) {}
    Result(Err<E> failure) : is_ok(false), error(move(failure.error)) {}
};
//- Result.equal
    bool operator==(const Result& other) const {
        return is_ok == other.is_ok && (is_ok ? value == other.value : error == other.error);
    }
//- Result.less
    bool operator<(const Result& other) const {
        return is_ok != other.is_ok ? is_ok : is_ok ? value < other.value : error < other.error;
    }
//- Result.hash
    auto fields() const { return tie(is_ok, value, error); }
//- Deque
// A double-ended queue that, unlike `deque`, allocates nothing while it is empty.
template <class T> struct Deque {
    vector<T> items;
    size_t head = 0;

    Deque() {}
    template <class Iterator> Deque(Iterator first, Iterator last) : items(first, last) {}
    size_t size() const { return items.size() - head; }
    bool empty() const { return size() == 0; }
    T* begin() const { return const_cast<T*>(items.data()) + head; }
    T* end() const { return begin() + size(); }
    T& operator[](size_t index) const { return begin()[index]; }
};
//- Deque.front
    T& front() const { return *begin(); }
//- Deque.back
    T& back() const { return end()[-1]; }
//- Deque.push_back
    void push_back(T item) { items.push_back(move(item)); }
//- Deque.pop_back
    void pop_back() { items.pop_back(); }
//- Deque.push_front
    void push_front(T item) {
        if (head == 0) {
            head = items.size() / 2 + 1;
            items.insert(items.begin(), head, T());
        }
        items[--head] = move(item);
    }
//- Deque.pop_front
    void pop_front() {
        if (2 * ++head > items.size()) items.erase(items.begin(), items.begin() + exchange(head, 0));
    }
//- Deque.insert
    // Moves only the elements on the shorter side of `at`.
    void insert(T* at, T item) {
        size_t index = at - begin();
        if (2 * index >= size()) return void(items.insert(items.begin() + head + index, move(item)));
        push_front(move(item));
        rotate(begin(), begin() + 1, begin() + index + 1);
    }
    template <class Iterator> void insert(T* at, Iterator first, Iterator last) {
        items.insert(items.begin() + (at - items.data()), first, last);
    }
//- Deque.erase
    void erase(T* at) { erase(at, at + 1); }
    void erase(T* first, T* last) {
        if (first == last) return;
        if (first - begin() >= end() - last) return items.resize(move(last, end(), first) - items.data());
        head = move_backward(begin(), first, last) - items.data();
        if (2 * head > items.size()) items.erase(items.begin(), items.begin() + exchange(head, 0));
    }
//- Deque.resize
    void resize(size_t count, T item) { items.resize(head + count, item); }
//- Deque.clear
    void clear() { *this = Deque(); }
//- Deque.shrink_to_fit
    void shrink_to_fit() { items.shrink_to_fit(); }
//- Deque.equal
    bool operator==(const Deque& other) const { return equal(begin(), end(), other.begin(), other.end()); }
//- Deque.less
    bool operator<(const Deque& other) const {
        return lexicographical_compare(begin(), end(), other.begin(), other.end());
    }
//- Hash
// A hash that is seeded from the clock, so that no test can be aimed at it.
struct Hash {
    static inline const size_t seed = chrono::steady_clock::now().time_since_epoch().count();
    template <class T> size_t operator()(const T& key) const { return of(key); }
    static size_t of(unsigned long long key) {
        key = (key ^ (key >> 31) ^ seed) * 0xd6e8feb86659fd93;
        return key ^ (key >> 29);
    }
};
//- Hash.wide
    template <class T, class = enable_if_t<(sizeof(T) > 8 && !is_class_v<T>)>> static size_t of(T key) {
        return of(of(size_t(key >> 64)) + size_t(key));
    }
//- Hash.address
    template <class T> static size_t of(T* key) { return of(size_t(key)); }
//- Hash.enum
    template <class T> static enable_if_t<is_enum_v<T>, size_t> of(T key) { return of(size_t(key)); }
//- Hash.pair
    template <class A, class B> static size_t of(const pair<A, B>& key) {
        return of(of(key.first) + of(key.second) * 3);
    }
//- Hash.tuple
    template <class... Parts> static size_t of(const tuple<Parts...>& key) {
        size_t hash = 1;
        apply([&](const auto&... parts) { ((hash = of(hash * 3 + of(parts))), ...); }, key);
        return hash;
    }
//- Hash.optional
    template <class T> static size_t of(const optional<T>& key) { return key ? of(*key) + 1 : 0; }
//- Hash.pointer
    template <class T> static auto of(const T& key) -> decltype(void(key.operator->()), size_t()) {
        return key.target ? of(*key) : 0;
    }
//- Hash.fields
    template <class T> static auto of(const T& key) -> decltype(void(key.fields()), size_t()) {
        return of(key.fields());
    }
//- Hash.items
    template <class T> static auto of(const T& items) -> decltype(void(items.begin()), size_t()) {
        size_t hash = 1;
        for (const auto& item : items) hash = of(hash * 3 + of(item));
        return hash;
    }
//- compare
template <class A, class B> int compare(const A& a, const B& b) { return a < b ? -1 : b < a; }
