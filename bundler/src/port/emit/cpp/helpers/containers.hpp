//- fill_rows
template <class Array, class T> void fill_rows(Array& items, const T& value) {
    if constexpr (is_convertible_v<T, typename Array::value_type>) {
        items.fill(value);
    } else {
        for (auto& row : items) fill_rows(row, value);
    }
}
//- filled_rows
template <class Array, class T> Array filled_rows(const T& value) {
    Array items;
    fill_rows(items, value);
    return items;
}
//- filled
template <size_t N, class T> array<T, N> filled(const T& value) {
    array<T, N> items;
    items.fill(value);
    return items;
}
//- contents
// The elements of a heap, in no particular order.
template <class T> vector<T>& contents(const priority_queue<T>& heap) {
    struct Opened : priority_queue<T> {
        using priority_queue<T>::c;
    };
    return const_cast<vector<T>&>(heap.*&Opened::c);
}
//- repeated
template <class Whole, class Items> Whole repeated(const Items& items, size_t times) {
    Whole result;
    for (size_t i = 0; i < times && !items.empty(); ++i) result.insert(result.end(), items.begin(), items.end());
    return result;
}
//- joined
template <class Whole, class Parts, class Items> Whole joined(const Parts& parts, const Items& separator) {
    Whole result;
    for (size_t i = 0; i < parts.size(); ++i) {
        if (i > 0) result.insert(result.end(), separator.begin(), separator.end());
        result.insert(result.end(), parts[i].begin(), parts[i].end());
    }
    return result;
}
//- is_subset
template <class Set> bool is_subset(const Set& part, const Set& whole) {
    if (part.size() > whole.size()) return false;
    return all_of(part.begin(), part.end(), [&](const auto& item) { return whole.count(item) > 0; });
}
//- is_disjoint
template <class Set> bool is_disjoint(const Set& a, const Set& b) {
    if (a.size() > b.size()) return is_disjoint(b, a);
    return none_of(a.begin(), a.end(), [&](const auto& item) { return b.count(item) > 0; });
}
//- take_top
// Removes and returns the greatest element, without copying it.
template <class T> T take_top(priority_queue<T>& heap) {
    vector<T>& items = contents(heap);
    pop_heap(items.begin(), items.end());
    T top = move(items.back());
    items.pop_back();
    return top;
}
//- merge_heaps
template <class T> void merge_heaps(priority_queue<T>& heap, priority_queue<T>& other) {
    if (heap.size() < other.size()) heap.swap(other);
    for (T& item : contents(other)) heap.push(move(item));
    contents(other).clear();
}
//- renew
template <class T> void renew(T& items) { items = T(); }
//- copy_within
template <class T> void copy_within(T* items, size_t start, size_t end, size_t target) {
    if (start < end) memmove(static_cast<void*>(items + target), items + start, (end - start) * sizeof(T));
}
//- leaked
// Moves the value to memory that is never freed.
template <class T> T& leaked(T value) {
    static auto& kept = *new deque<T>;
    return kept.emplace_back(move(value));
}
//- borrowed
// Wraps a reference to a callable. Through `ref`, GCC 7 would copy a `function`.
template <class F> auto borrowed(F& callee) {
    return [&callee](auto&&... args) -> decltype(auto) { return callee(forward<decltype(args)>(args)...); };
}
//- split_tree
// Splits off the entries from `middle` on, moving only the smaller side.
template <class Tree> Tree split_tree(Tree& tree, typename Tree::iterator middle) {
    auto left = tree.begin(), right = middle;
    while (left != middle && right != tree.end()) ++left, ++right;
    Tree side;
    if (right == tree.end()) {
        while (middle != tree.end()) side.insert(side.end(), tree.extract(middle++));
    } else {
        while (tree.begin() != middle) side.insert(side.end(), tree.extract(tree.begin()));
        side.swap(tree);
    }
    return side;
}
//- merge_sets
template <class Set> void merge_sets(Set& items, Set& more) {
    if (items.empty()) items.swap(more);
    items.merge(more);
    more.clear();
}
//- merge_maps
// Moves `more` into `entries`. A key that is in both gets the value from `more`.
template <class Map> void merge_maps(Map& entries, Map& more) {
    if (entries.empty()) entries.swap(more);
    for (auto& [key, value] : more) entries.insert_or_assign(key, move(value));
    more.clear();
}
//- erase_key
template <class Tree, class Key> size_t erase_key(Tree& tree, const Key& key) {
    auto found = tree.find(key);
    return found != tree.end() && (tree.erase(found), true);
}
//- vector_of
// Moves the items into a vector. A list in braces would copy them.
template <class T, class... Items> vector<T> vector_of(Items&&... items) {
    vector<T> all;
    (all.emplace_back(forward<Items>(items)), ...);
    return all;
}
//- ignoring
// Lets an algorithm pass elements to a function that has no parameters, because Rust's were `()`.
template <class Function> auto ignoring(Function function) {
    return [function](auto&&...) mutable { return function(); };
}
//- next_arrangement
// Goes on to the next choice of the first `size` indices. The others stay sorted.
inline bool next_arrangement(vector<size_t>& indices, size_t size) {
    auto rest = indices.begin() + size, larger = size == 0 ? indices.end() : upper_bound(rest, indices.end(), rest[-1]);
    if (larger != indices.end()) return swap(rest[-1], *larger), true;
    reverse(rest, indices.end());
    return next_permutation(indices.begin(), indices.end());
}
//- next_combination
// Goes on to the next increasing list of indices below `limit`.
inline bool next_combination(vector<size_t>& indices, size_t limit) {
    size_t i = indices.size();
    while (i > 0 && indices[i - 1] == --limit) --i;
    if (i > 0) iota(indices.begin() + i - 1, indices.end(), indices[i - 1] + 1);
    return i > 0;
}
//- next_multiset
// Goes on to the next list of indices below `limit` that never decreases.
inline bool next_multiset(vector<size_t>& indices, size_t limit) {
    size_t i = indices.size();
    while (i > 0 && indices[i - 1] == limit - 1) --i;
    if (i > 0) fill(indices.begin() + i - 1, indices.end(), indices[i - 1] + 1);
    return i > 0;
}
//- copy_items
template <class T> void copy_items(const T* source, T* target, size_t count) {
    if (count > 0) memmove(static_cast<void*>(target), source, count * sizeof(T));
}
