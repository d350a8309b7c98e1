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
//- lent
// A reference to an element, which is a copy if the element is small.
template <class Item, class T> Item lent(const T& element) {
    if constexpr (is_convertible_v<T, Item>) {
        return element;
    } else {
        return &element;
    }
}
//- difference_of
template <class Item, class Set> vector<Item> difference_of(const Set& a, const Set& b) {
    vector<Item> items;
    for (const auto& element : a) {
        if (b.count(element) == 0) items.push_back(lent<Item>(element));
    }
    return items;
}
//- intersection_of
template <class Item, class Set> vector<Item> intersection_of(const Set& a, const Set& b) {
    if (a.size() > b.size()) return intersection_of<Item>(b, a);
    vector<Item> items;
    for (const auto& element : a) {
        if (b.count(element) > 0) items.push_back(lent<Item>(element));
    }
    return items;
}
//- union_of
template <class Item, class Set> vector<Item> union_of(const Set& a, const Set& b) {
    vector<Item> items = difference_of<Item>(b, a);
    for (const auto& element : a) items.push_back(lent<Item>(element));
    return items;
}
//- symmetric_difference_of
template <class Item, class Set> vector<Item> symmetric_difference_of(const Set& a, const Set& b) {
    vector<Item> items = difference_of<Item>(a, b);
    for (Item item : difference_of<Item>(b, a)) items.push_back(item);
    return items;
}
//- inserted
// Gives the value that was there before.
template <class Map> auto inserted(Map& table, typename Map::key_type key, typename Map::mapped_type value) {
    auto [entry, is_new] = table.try_emplace(move(key), move(value));
    optional<decltype(value)> old;
    if (!is_new) old.emplace(exchange(entry->second, move(value)));
    return old;
}
//- take_top
// Unlike `top` and `pop`, it makes no copy.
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
//- rotate_queue
// It moves only the shorter side.
template <class T> void rotate_queue(deque<T>& items, size_t count) {
    bool is_front_shorter = 2 * count <= items.size();
    for (size_t left = is_front_shorter ? count : items.size() - count; left > 0; --left) {
        if (is_front_shorter) {
            items.push_back(move(items.front()));
            items.pop_front();
        } else {
            items.push_front(move(items.back()));
            items.pop_back();
        }
    }
}
//- remove_repeats
// The test is given an element and the last one that was kept, and may change either.
template <class T, class Test> void remove_repeats(vector<T>& items, Test is_repeat) {
    size_t kept = 0;
    for (size_t i = 0; i < items.size(); ++i) {
        if (kept == 0 || !is_repeat(items[i], items[kept - 1])) swap(items[kept++], items[i]);
    }
    items.resize(kept);
}
//- sort_by_keys
// `key` is given the index of each element, once.
template <class Items, class Key> void sort_by_keys(Items&& items, Key key) {
    vector<pair<decltype(key(0)), size_t>> keys;
    for (size_t i = 0; i < items.size() && items.size() > 1; ++i) keys.emplace_back(key(i), i);
    sort(keys.begin(), keys.end());
    vector<remove_reference_t<decltype(items[0])>> sorted;
    for (const auto& entry : keys) sorted.push_back(move(items[entry.second]));
    move(sorted.begin(), sorted.end(), items.begin());
}
//- leaked
// A place that lasts to the end of the program.
template <class T> T& leaked(T value) {
    static deque<T> kept;
    return kept.emplace_back(move(value));
}
//- split_tree
// Takes out what starts at `middle`. It moves only the smaller side.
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
