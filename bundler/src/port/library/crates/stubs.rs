// Models of the stub functions whose calls `desugar` writes in place of macros, and of the input scanner in a new
// problem's starter file.

pub fn stdin_words() -> InputWords { blank() }
pub fn local_key(make: F) -> LocalKey<F::Output> where F::Output: Inert {
    LocalKey { value: blank(), make: Box::new(make) }
}
pub fn scanner(source: R) -> R { source }

impl<R: Istream> R {
    pub fn read(&mut self) -> T { self.parsed_word() }
    pub fn list(&mut self, count: usize) -> Vec<T> {
        let mut items: Vec<T> = blank();
        for _ in 0..count {
            let item: T = self.parsed_word();
            items.push(item);
        }
        items
    }
}
