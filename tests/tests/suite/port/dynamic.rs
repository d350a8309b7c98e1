//! Tests of translating trait objects.

#[track_caller]
fn check(body: &str) {
    super::check(&format!(
        r#"
        trait Named {{ fn name(&self) -> String {{ "plain".into() }} }}
        trait Shape: Named {{ fn area(&self) -> u32; fn grow(&mut self, by: u32); }}
        struct Square(u32);
        struct Strip {{ lengths: Vec<u32> }}
        struct Dot;
        impl Named for Square {{ fn name(&self) -> String {{ format!("square {{}}", self.0) }} }}
        impl Named for Strip {{}}
        impl Named for Dot {{}}
        impl Shape for Square {{
            fn area(&self) -> u32 {{ self.0 * self.0 }} fn grow(&mut self, by: u32) {{ self.0 += by }}
        }}
        impl Shape for Dot {{ fn area(&self) -> u32 {{ 0 }} fn grow(&mut self, _: u32) {{}} }}
        impl Shape for Strip {{
            fn area(&self) -> u32 {{ self.lengths.iter().sum() }}
            fn grow(&mut self, by: u32) {{ self.lengths.push(by) }}
        }}
        {body}
        "#
    ));
}

#[test]
fn a_boxed_object_runs_its_own_methods() {
    check(
        "
        let mut shapes: Vec<Box<dyn Shape>> = vec![Box::new(Square(2)), Box::new(Strip { lengths: vec![1] }),
            Box::new(Dot)];
        for shape in &mut shapes { shape.grow(3); show!(shape.area(), shape.name()) }
        ",
    );
}

#[test]
fn a_borrowed_object_changes_its_variable() {
    check(
        "
        fn twice(shape: &mut dyn Shape) { shape.grow(1); shape.grow(shape.area()) }
        let (mut a, mut b) = (Square(1), Strip { lengths: vec![] }); twice(&mut a); twice(&mut b);
        show!(a.0, b.lengths);
        ",
    );
}

#[test]
fn a_reference_to_a_small_object_outlives_the_branch_that_takes_it() {
    check(
        "
        let (a, b) = (Square(3), Dot);
        for i in 0..2 { let shape: &dyn Shape = if i == 0 { &a } else { &b }; show!(shape.area()) }
        ",
    );
}

#[test]
fn an_object_is_shared() {
    check(
        "
        use std::{cell::RefCell, rc::Rc};
        let a: Rc<RefCell<dyn Shape>> = Rc::new(RefCell::new(Square(1))); let b = a.clone();
        a.borrow_mut().grow(2); show!(b.borrow().area());
        ",
    );
}

#[test]
fn an_object_holds_others() {
    check(
        "
        struct Both(Box<dyn Shape>, Box<dyn Shape>);
        impl Named for Both {}
        impl Shape for Both {
            fn area(&self) -> u32 { self.0.area() + self.1.area() } fn grow(&mut self, by: u32) { self.1.grow(by) }
        }
        let mut it: Box<dyn Shape> = Box::new(Square(1));
        for i in 0..3 { it = Box::new(Both(Box::new(Square(i)), it)); it.grow(1) }
        show!(it.area());
        ",
    );
}

#[test]
fn a_boxed_object_runs_its_drop() {
    check(
        "
        impl Drop for Strip { fn drop(&mut self) { show!(self.lengths) } }
        let mut it: Box<dyn Shape> = Box::new(Strip { lengths: vec![1] }); it = Box::new(Dot); show!(it.area());
        ",
    );
}

#[test]
fn a_standard_object_is_shown() {
    check(
        r#"
        let all: [&dyn std::fmt::Display; 2] = [&1.5, &"a"]; for it in all { println!("{it}") }
        "#,
    );
}
