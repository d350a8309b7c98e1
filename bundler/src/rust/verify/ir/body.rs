//! A function as blocks of instructions, with its local names replaced by numbers.

use rustc_hash::FxHashMap;

use super::module::Module;
use super::{NotUnderstood, words};

index_vec::define_index_type! {
    /// A parameter, a stack slot or the result of an instruction.
    pub struct Local = u32;
}

index_vec::define_index_type! {
    pub struct BlockId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand<'t> {
    Word(&'t str),
    Local(Local),
    Global(&'t str),
    /// The name of a struct type.
    Type(&'t str),
}

#[derive(Clone, Default)]
pub struct Instruction<'t> {
    pub result: Option<Local>,
    /// From the opcode on, without the labels. An `invoke` is a `call` here. One that does nothing has none.
    pub operands: Vec<Operand<'t>>,
    /// Where the last instruction of a block goes on to.
    pub targets: Vec<BlockId>,
    /// Where a panic in a call goes, if this function has something to do about it.
    pub unwind: Option<BlockId>,
    /// The number of its `!dbg`.
    pub location: Option<usize>,
}

/// A block, and the index of an instruction in it.
pub type Position = (BlockId, usize);

pub struct Body<'t> {
    /// The signature.
    pub header: Vec<Operand<'t>>,
    pub blocks: index_vec::IndexVec<BlockId, Vec<Instruction<'t>>>,
    /// For each local that is a stack slot, its type and alignment.
    pub slots: index_vec::IndexVec<Local, Option<Vec<Operand<'t>>>>,
}

pub const ENTRY: Position = (BlockId::from_raw_unchecked(0), 0);

impl<'t> Instruction<'t> {
    pub fn opcode(&self) -> &'t str {
        if let Some(Operand::Word(opcode)) = self.operands.first() { opcode } else { "" }
    }

    /// What a call calls: the last name before its arguments.
    pub fn callee(&self) -> Option<Operand<'t>> {
        if self.opcode() != "call" {
            return None;
        }
        let is_named = |operand: Operand<'_>| matches!(operand, Operand::Global(_) | Operand::Local(_));
        let named = self.operands.windows(2).find(|pair| is_named(pair[0]) && pair[1] == Operand::Word("("));
        // Otherwise it is inline assembly, or a constant address.
        Some(named.map_or(Operand::Word("asm"), |pair| pair[0]))
    }

    /// Leaves only the way on.
    pub fn erase(&mut self) {
        self.operands.clear();
        self.targets.truncate(1);
        (self.result, self.unwind) = (None, None);
    }
}

impl<'t> Body<'t> {
    pub fn read(text: &'t str, module: &Module<'t>) -> Result<Self, NotUnderstood> {
        let (header, lines) = text.split_once('\n').unwrap_or((text, ""));
        let mut header: Vec<&str> = words::split(header.trim_end_matches('{')).collect();
        words::take_metadata(&mut header);
        let blocks = written_blocks(lines);
        let mut reader = Reader::new(module, &header, &blocks);
        let read = reader.header(&header).and_then(|header| Some((header, reader.blocks(blocks)?)));
        let (header, blocks) = read.ok_or_else(|| NotUnderstood("its IR has a form that is not understood".into()))?;
        Ok(Self { header, blocks, slots: reader.slots })
    }

    pub fn at(&self, (block, index): Position) -> &Instruction<'t> {
        &self.blocks[block][index]
    }

    /// The first instruction from here on that does something, or `None` in a loop that does nothing.
    pub fn next_effect(&self, mut position: Position) -> Option<Position> {
        let mut jumps = 0;
        while self.at(position).operands.is_empty() {
            position = self.after(position)?;
            jumps += usize::from(position.1 == 0);
            if jumps > self.blocks.len() {
                return None;
            }
        }
        Some(position)
    }

    /// Where the function goes on, if there is just one way.
    pub fn after(&self, (block, index): Position) -> Option<Position> {
        match self.at((block, index)).targets[..] {
            [] => (index + 1 < self.blocks[block].len()).then_some((block, index + 1)),
            [only] => Some((only, 0)),
            _ => None,
        }
    }

    pub fn positions(&self) -> Vec<Position> {
        self.blocks
            .iter_enumerated()
            .flat_map(|(block, list)| (0..list.len()).map(move |index| (block, index)))
            .collect()
    }

    pub fn at_mut(&mut self, (block, index): Position) -> &mut Instruction<'t> {
        &mut self.blocks[block][index]
    }
}

/// A label without its `%`, and the words of each instruction.
type WrittenBlock<'t> = (&'t str, Vec<Vec<&'t str>>);

fn written_blocks(lines: &str) -> Vec<WrittenBlock<'_>> {
    let mut blocks: Vec<WrittenBlock<'_>> = Vec::new();
    for line in lines.lines() {
        let mut words = words::split(line).peekable();
        let Some(&first) = words.peek() else { continue };
        let continues = line.starts_with("   ") || first == "]";
        match blocks.last_mut() {
            Some((_, instructions)) if line.starts_with(' ') => match instructions.last_mut() {
                Some(last) if continues => last.extend(words),
                _ => instructions.push(words.collect()),
            },
            _ if line.starts_with(' ') => blocks.push(("", vec![words.collect()])),
            _ => blocks.push((first, Vec::new())),
        }
    }
    blocks
}

/// For Microsoft's runtime, each clean-up is a funclet that unwinds to the next. Elsewhere one jumps to the next, and
/// the last resumes. This gives the second form, which `simplify` knows.
fn lower_funclet(words: &mut Vec<&str>) {
    match words[..] {
        [pad, "=", "cleanuppad", "within", "none", "[", "]"] => *words = vec![pad, "=", "landingpad", "cleanup"],
        ["cleanupret", "from", _, "unwind", "label", next] => *words = vec!["br", "label", next],
        ["cleanupret", "from", _, "unwind", "to", "caller"] => *words = vec!["resume"],
        _ => {
            let is_bundle = |words: &[&str]| matches!(words, ["[", "\"funclet\"", "(", "token", _, ")", "]"]);
            if let Some(start) = words.windows(7).position(is_bundle) {
                words.drain(start..start + 7);
            }
        }
    }
}

struct Reader<'m, 't> {
    module: &'m Module<'t>,
    locals: FxHashMap<&'t str, Local>,
    labels: FxHashMap<&'t str, BlockId>,
    slots: index_vec::IndexVec<Local, Option<Vec<Operand<'t>>>>,
}

impl<'m, 't> Reader<'m, 't> {
    fn new(module: &'m Module<'t>, header: &[&'t str], blocks: &[WrittenBlock<'t>]) -> Self {
        // A parameter's name ends it, and a type that ends something is inside an attribute, as in `sret(%T)`.
        let is_parameter =
            |three: &&[&str]| three[1].starts_with('%') && three[0] != "(" && matches!(three[2], "," | ")");
        let parameters = header.windows(3).filter(is_parameter).map(|three| three[1]);
        let instructions = blocks.iter().flat_map(|(_, instructions)| instructions);
        let results = instructions.filter(|words| words.get(1) == Some(&"=")).map(|words| words[0]);
        let (mut locals, mut slots) = (FxHashMap::default(), index_vec::IndexVec::new());
        for name in parameters.chain(results) {
            locals.insert(name, slots.push(None));
        }
        let labels = blocks.iter().enumerate().map(|(index, (label, _))| (*label, BlockId::new(index))).collect();
        Self { module, locals, labels, slots }
    }

    fn header(&self, words: &[&'t str]) -> Option<Vec<Operand<'t>>> {
        let own_name = words.iter().position(|word| word.starts_with('@'))?;
        // A function has one as soon as any of its calls has something to do on a panic.
        let end = words.iter().position(|word| *word == "personality").unwrap_or(words.len());
        let mut kept: Vec<&str> = [&words[..own_name], &words[own_name + 1..end]].concat();
        kept.retain(|word| !words::is_linkage(word));
        // Of the attributes, only this one is more than a hint.
        let attributes =
            words.iter().filter_map(|word| self.module.attributes.get(word)).flat_map(|text| words::split(text));
        kept.extend(attributes.skip_while(|word| *word != "\"target-features\"").nth(2));
        self.operands(&kept)
    }

    fn blocks(&mut self, written: Vec<WrittenBlock<'t>>) -> Option<index_vec::IndexVec<BlockId, Vec<Instruction<'t>>>> {
        let mut blocks = index_vec::IndexVec::new();
        let mut on_edges: Vec<(BlockId, BlockId, Instruction<'t>)> = Vec::new();
        for (_, lines) in written {
            let mut instructions = Vec::with_capacity(lines.len());
            for mut words in lines {
                let location = words::take_metadata(&mut words);
                lower_funclet(&mut words);
                let (result, words) = match &words[..] {
                    [name, "=", rest @ ..] => (Some(self.locals[name]), rest),
                    words => (None, words),
                };
                match *words.first()? {
                    "alloca" => self.slots[result?] = Some(self.operands(words)?),
                    "phi" => {
                        for (from, operands) in self.incoming(words)? {
                            on_edges.push((
                                from,
                                blocks.next_idx(),
                                Instruction { result, operands, location, ..Default::default() },
                            ));
                        }
                    }
                    _ => instructions.push(Instruction { result, location, ..self.instruction(words)? }),
                }
            }
            if instructions.is_empty() {
                return None;
            }
            blocks.push(instructions);
        }
        if blocks.is_empty() {
            return None;
        }
        put_on_edges(&mut blocks, on_edges);
        Some(blocks)
    }

    fn instruction(&self, words: &[&'t str]) -> Option<Instruction<'t>> {
        let (mut instruction, mut kept, mut rest) = (Instruction::default(), Vec::with_capacity(words.len()), words);
        while let Some((&word, after)) = rest.split_first() {
            rest = match rest {
                ["unwind", "label", name, after @ ..] => {
                    instruction.unwind = Some(self.label(name)?);
                    after
                }
                ["to", "label", name, after @ ..] | ["label", name, after @ ..] => {
                    instruction.targets.push(self.label(name)?);
                    after
                }
                _ => {
                    kept.push(if word == "invoke" { "call" } else { word });
                    after
                }
            };
        }
        if kept != ["br"] {
            instruction.operands = self.operands(&kept)?;
        }
        Some(instruction)
    }

    /// For `phi T [a, %x], [b, %y]`, what is assigned on the way from `x` and from `y`.
    fn incoming(&self, words: &[&'t str]) -> Option<Vec<(BlockId, Vec<Operand<'t>>)>> {
        let (mut assignments, mut rest) = (Vec::new(), words);
        while let [before @ .., "[", value, ",", label, "]"] = rest {
            assignments.push((self.label(label)?, *value));
            rest = before.strip_suffix(&[","]).unwrap_or(before);
        }
        // A value of several words would be left over.
        if assignments.is_empty() || rest.last() == Some(&"]") && rest.contains(&",") {
            return None;
        }
        assignments.into_iter().map(|(from, value)| Some((from, self.operands(&[rest, &[value]].concat())?))).collect()
    }

    fn label(&self, name: &str) -> Option<BlockId> {
        self.labels.get(name.strip_prefix('%')?).copied()
    }

    fn operands(&self, words: &[&'t str]) -> Option<Vec<Operand<'t>>> {
        let mut operands = Vec::with_capacity(words.len());
        for &word in words {
            match word.as_bytes()[0] {
                b'#' => {}
                b'@' => operands.push(Operand::Global(word)),
                b'!' if words::metadata_number(word).is_some() => return None,
                // A name that is both a local's and a type's has to agree as both.
                b'%' => {
                    let (local, is_type) = (self.locals.get(word), self.module.types.contains_key(word));
                    if local.is_none() && !is_type {
                        return None;
                    }
                    if let Some(&local) = local {
                        operands.push(Operand::Local(local));
                    }
                    if is_type {
                        operands.push(Operand::Type(word));
                    }
                }
                _ => operands.push(Operand::Word(word)),
            }
        }
        Some(operands)
    }
}

/// Gives each way into a block with `phi`s a block of its own, which makes their assignments.
fn put_on_edges<'t>(
    blocks: &mut index_vec::IndexVec<BlockId, Vec<Instruction<'t>>>,
    assignments: Vec<(BlockId, BlockId, Instruction<'t>)>,
) {
    let mut edges: FxHashMap<(BlockId, BlockId), BlockId> = FxHashMap::default();
    for (from, to, assignment) in assignments {
        let edge = *edges
            .entry((from, to))
            .or_insert_with(|| blocks.push(vec![Instruction { targets: vec![to], ..Default::default() }]));
        let jump = blocks[edge].len() - 1;
        blocks[edge].insert(jump, assignment);
    }
    for ((from, to), edge) in edges {
        let Some(last) = blocks[from].last_mut() else { continue };
        for target in last.targets.iter_mut().chain(&mut last.unwind).filter(|target| **target == to) {
            *target = edge;
        }
    }
}
