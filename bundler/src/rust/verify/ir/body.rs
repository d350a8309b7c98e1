//! Parses an LLVM function into basic blocks of instructions, with the names of its locals replaced by numbers.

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
pub enum LlvmOperand<'t> {
    Word(&'t str),
    Local(Local),
    Global(&'t str),
    /// The name of a struct type.
    Type(&'t str),
}

#[derive(Clone, Default)]
pub struct Instruction<'t> {
    pub result: Option<Local>,
    /// The instruction's words from the opcode on, without its labels. An `invoke` is stored as a `call`. The list is
    /// empty for an unconditional jump or an erased instruction.
    pub operands: Vec<LlvmOperand<'t>>,
    /// The successor blocks, if the instruction is a terminator.
    pub targets: Vec<BlockId>,
    /// The landing pad that a call unwinds to, if this function cleans up after a panic or catches it.
    pub unwind: Option<BlockId>,
    /// The number of the instruction's `!dbg` metadata node.
    pub location: Option<usize>,
}

/// Locates an instruction by its basic block and its index in that block.
pub type InstructionId = (BlockId, usize);

pub struct LlvmBody<'t> {
    /// The words of the function's signature, without its name and linkage.
    pub header: Vec<LlvmOperand<'t>>,
    pub blocks: index_vec::IndexVec<BlockId, Vec<Instruction<'t>>>,
    /// For each local that is a stack slot, its type and alignment.
    pub slots: index_vec::IndexVec<Local, Option<Vec<LlvmOperand<'t>>>>,
}

pub const ENTRY: InstructionId = (BlockId::from_raw_unchecked(0), 0);

impl<'t> Instruction<'t> {
    pub fn opcode(&self) -> &'t str {
        if let Some(LlvmOperand::Word(opcode)) = self.operands.first() { opcode } else { "" }
    }

    /// Returns the callee of a call, which is the name before its argument list, or `None` for any other instruction.
    pub fn callee(&self) -> Option<LlvmOperand<'t>> {
        if self.opcode() != "call" {
            return None;
        }
        let is_named = |operand: LlvmOperand<'_>| matches!(operand, LlvmOperand::Global(_) | LlvmOperand::Local(_));
        let named = self.operands.windows(2).find(|pair| is_named(pair[0]) && pair[1] == LlvmOperand::Word("("));
        // A call with no named callee is inline assembly, or a call of a constant address.
        Some(named.map_or(LlvmOperand::Word("asm"), |pair| pair[0]))
    }

    /// Turns the instruction into a no-op. A terminator becomes a jump to its first successor.
    pub fn erase(&mut self) {
        self.operands.clear();
        self.targets.truncate(1);
        (self.result, self.unwind) = (None, None);
    }
}

impl<'t> LlvmBody<'t> {
    pub fn read(text: &'t str, module: &Module<'t>) -> Result<Self, NotUnderstood> {
        let (header, lines) = text.split_once('\n').unwrap_or((text, ""));
        let mut header: Vec<&str> = words::split(header.trim_end_matches('{')).collect();
        words::take_metadata(&mut header);
        let blocks = written_blocks(lines);
        let mut parser = BodyParser::new(module, &header, &blocks);
        let read = parser.header(&header).and_then(|header| Some((header, parser.blocks(blocks)?)));
        let (header, blocks) = read.ok_or_else(|| NotUnderstood("its IR has a form that is not understood".into()))?;
        Ok(Self { header, blocks, slots: parser.slots })
    }

    pub fn at(&self, (block, index): InstructionId) -> &Instruction<'t> {
        &self.blocks[block][index]
    }

    /// Returns the first instruction from `position` on that is neither a no-op nor a plain jump, or `None` in an empty
    /// endless loop.
    pub fn next_effect(&self, mut position: InstructionId) -> Option<InstructionId> {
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

    /// Returns the instruction that runs next, if there is exactly one.
    pub fn after(&self, (block, index): InstructionId) -> Option<InstructionId> {
        match self.at((block, index)).targets[..] {
            [] => (index + 1 < self.blocks[block].len()).then_some((block, index + 1)),
            [only] => Some((only, 0)),
            _ => None,
        }
    }

    pub fn positions(&self) -> Vec<InstructionId> {
        self.blocks
            .iter_enumerated()
            .flat_map(|(block, list)| (0..list.len()).map(move |index| (block, index)))
            .collect()
    }

    pub fn at_mut(&mut self, (block, index): InstructionId) -> &mut Instruction<'t> {
        &mut self.blocks[block][index]
    }
}

/// A basic block as text: its label without the `%`, and the words of each instruction.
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

/// Rewrites an instruction of MSVC's exception handling, where each clean-up is a funclet that unwinds to the next. The
/// result has the landing-pad form that `simplify` knows, where each clean-up jumps to the next and the last resumes.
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

struct BodyParser<'m, 't> {
    module: &'m Module<'t>,
    locals: FxHashMap<&'t str, Local>,
    labels: FxHashMap<&'t str, BlockId>,
    slots: index_vec::IndexVec<Local, Option<Vec<LlvmOperand<'t>>>>,
}

impl<'m, 't> BodyParser<'m, 't> {
    fn new(module: &'m Module<'t>, header: &[&'t str], blocks: &[WrittenBlock<'t>]) -> Self {
        // A `%name` before `,` or `)` is a parameter, unless it follows `(`: then it is a type, as in `sret(%T)`.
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

    fn header(&self, words: &[&'t str]) -> Option<Vec<LlvmOperand<'t>>> {
        let own_name = words.iter().position(|word| word.starts_with('@'))?;
        // The personality function is ignored. A function gets one as soon as any of its calls has a landing pad, even
        // a pad that does nothing and is erased before the comparison.
        let end = words.iter().position(|word| *word == "personality").unwrap_or(words.len());
        let mut kept: Vec<&str> = [&words[..own_name], &words[own_name + 1..end]].concat();
        kept.retain(|word| !words::is_linkage(word));
        // `target-features` is the only function attribute that is more than a hint, so only it is compared.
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

    /// Splits `phi T [a, %x], [b, %y]` into the assignment for each predecessor: `a` from block `x`, and `b` from `y`.
    fn incoming(&self, words: &[&'t str]) -> Option<Vec<(BlockId, Vec<LlvmOperand<'t>>)>> {
        let (mut assignments, mut rest) = (Vec::new(), words);
        while let [before @ .., "[", value, ",", label, "]"] = rest {
            assignments.push((self.label(label)?, *value));
            rest = before.strip_suffix(&[","]).unwrap_or(before);
        }
        // An incoming value of several words, such as a constant expression, is left unparsed and is not supported.
        if assignments.is_empty() || rest.last() == Some(&"]") && rest.contains(&",") {
            return None;
        }
        assignments.into_iter().map(|(from, value)| Some((from, self.operands(&[rest, &[value]].concat())?))).collect()
    }

    fn label(&self, name: &str) -> Option<BlockId> {
        self.labels.get(name.strip_prefix('%')?).copied()
    }

    fn operands(&self, words: &[&'t str]) -> Option<Vec<LlvmOperand<'t>>> {
        let mut operands = Vec::with_capacity(words.len());
        for &word in words {
            match word.as_bytes()[0] {
                b'#' => {}
                b'@' => operands.push(LlvmOperand::Global(word)),
                b'!' if words::metadata_number(word).is_some() => return None,
                // Locals and struct types are both written `%name`. A name that could be either becomes two operands,
                // so that the compared functions have to agree in both readings.
                b'%' => {
                    let (local, is_type) = (self.locals.get(word), self.module.types.contains_key(word));
                    if local.is_none() && !is_type {
                        return None;
                    }
                    if let Some(&local) = local {
                        operands.push(LlvmOperand::Local(local));
                    }
                    if is_type {
                        operands.push(LlvmOperand::Type(word));
                    }
                }
                _ => operands.push(LlvmOperand::Word(word)),
            }
        }
        Some(operands)
    }
}

/// Lowers `phi`s by splitting each edge into their block with a new block, which holds the assignments for that edge.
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
