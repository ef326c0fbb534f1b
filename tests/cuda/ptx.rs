//! Reading the PTX that lifegrid writes. Any other instruction is an error.

use std::collections::HashMap;

/// The registers that a warp sets before it starts, in this order.
pub const SPECIAL: [&str; 3] = ["%tid.x", "%ntid.x", "%ctaid.x"];

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtLeast,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Move,
    /// Into a low half and a high one.
    Split,
    Add,
    Subtract,
    /// With or without a term to add, as are the wide ones.
    Multiply,
    MultiplyWide,
    Divide,
    Remainder,
    Least,
    Greatest,
    And,
    Or,
    Not,
    Logic,
    ShiftLeft,
    ShiftRight,
    FunnelLeft,
    FunnelRight,
    CountOnes,
    HighestBit,
    Select,
    /// All ones if it holds.
    Spread(Comparison),
    Test(Comparison),
    TestAnd(Comparison),
    TestOr(Comparison),
    Any,
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    Load,
    Store,
    AtomicAdd,
    AtomicGreatest,
    Branch {
        is_uniform: bool,
    },
    Return,
}

pub struct Instruction {
    pub guard: Option<usize>,
    pub operation: Operation,
    /// The width and the sign of the last type in its name, and the width of its result.
    pub bits: u32,
    pub is_signed: bool,
    pub result_bits: u32,
    /// Registers. Lists are flattened, and an address is its base and then its offset.
    pub operands: Vec<usize>,
}

/// Numbers, parameters and labels are registers too, which start with their values.
#[derive(Default)]
pub struct Kernel {
    pub code: Vec<Instruction>,
    pub parameters: Vec<usize>,
    pub constants: Vec<(usize, u64)>,
    pub registers: HashMap<String, usize>,
}

impl Kernel {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (head, body) = text.split_once('{').ok_or("no body")?;
        let mut kernel = Self::default();
        for name in SPECIAL {
            kernel.register(name);
        }
        for declaration in head.split(".param ").skip(1) {
            let name =
                declaration.split([' ', ',', ')']).nth(1).ok_or("a parameter has no name")?;
            let register = kernel.register(name);
            kernel.parameters.push(register);
        }
        for mut statement in body.trim_end().trim_end_matches('}').split(';') {
            while let Some((label, rest)) = statement.split_once(':') {
                let register = kernel.register(label.trim());
                kernel.constants.push((register, kernel.code.len() as u64));
                statement = rest;
            }
            let statement = statement.trim();
            if !statement.is_empty() && !statement.starts_with('.') {
                kernel.add(statement).ok_or_else(|| format!("cannot run `{statement}`"))?;
            }
        }
        Ok(kernel)
    }

    fn register(&mut self, name: &str) -> usize {
        if let Some(&known) = self.registers.get(name) {
            return known;
        }
        let register = self.registers.len();
        self.constants.extend(name.parse::<i64>().map(|number| (register, number as u64)));
        self.registers.insert(name.into(), register);
        register
    }

    fn add(&mut self, statement: &str) -> Option<()> {
        let statement = statement.replace(']', if statement.contains('+') { "" } else { "+0" });
        let words = statement.split([' ', ',', '{', '}', '[', '+']);
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        let guard = words.next_if(|word| word.starts_with('@')).map(|it| self.register(&it[1..]));
        let mut parts: Vec<_> = words.next()?.split('.').collect();
        let words: Vec<_> = words.collect();
        let kind = if matches!(parts[0], "bra" | "ret") { "pred" } else { parts.pop()? };
        let bits = kind[1..].parse().unwrap_or(1);
        let operation = operation(&parts, &words)?;
        let result_bits = match (operation, &parts[..]) {
            (Operation::MultiplyWide, _) | (_, ["cvt", "u64"]) => 64,
            (Operation::Test(_) | Operation::TestAnd(_) | Operation::TestOr(_), _) => 1,
            _ => bits,
        };
        let operands = words.iter().map(|word| self.register(word)).collect();
        let is_signed = kind.starts_with('s');
        self.code.push(Instruction { guard, operation, bits, is_signed, result_bits, operands });
        Some(())
    }
}

/// `parts` are those of the name without its last type.
fn operation(parts: &[&str], operands: &[&str]) -> Option<Operation> {
    use Operation::*;
    let comparison = |name| match name {
        "eq" => Some(Comparison::Equal),
        "ne" => Some(Comparison::Unequal),
        "lt" => Some(Comparison::Less),
        "ge" => Some(Comparison::AtLeast),
        _ => None,
    };
    Some(match *parts {
        ["mov"] if operands.len() == 3 => Split,
        ["mov"] | ["ld", "param"] | ["cvt", "u64"] => Move,
        ["add"] => Add,
        ["sub"] => Subtract,
        ["mul" | "mad", "lo"] => Multiply,
        ["mul" | "mad", "wide"] => MultiplyWide,
        ["div"] => Divide,
        ["rem"] => Remainder,
        ["min"] => Least,
        ["max"] => Greatest,
        ["and"] => And,
        ["or"] => Or,
        ["not"] => Not,
        ["lop3"] => Logic,
        ["shl"] => ShiftLeft,
        ["shr"] => ShiftRight,
        ["shf", "l", "wrap"] => FunnelLeft,
        ["shf", "r", "wrap"] => FunnelRight,
        ["popc"] => CountOnes,
        ["bfind"] => HighestBit,
        ["selp"] => Select,
        ["set", how, "u32"] => Spread(comparison(how)?),
        ["setp", how] => Test(comparison(how)?),
        ["setp", how, "and"] => TestAnd(comparison(how)?),
        ["setp", how, "or"] => TestOr(comparison(how)?),
        ["vote", "sync", "any"] => Any,
        // These operands make the whole warp one segment.
        ["shfl", "sync", "up"] if operands[3..] == ["0", "-1"] => ShuffleUp,
        ["shfl", "sync", "down"] if operands[3..] == ["31", "-1"] => ShuffleDown,
        ["shfl", "sync", "bfly"] if operands[3..] == ["31", "-1"] => ShuffleButterfly,
        ["ld", "global"] | ["ld", "global", "nc"] | ["ld", "global", "nc", "v4"] => Load,
        ["st", "global"] | ["st", "global", "v4"] => Store,
        ["red", "global", "add"] => AtomicAdd,
        ["red", "global", "max"] => AtomicGreatest,
        ["bra"] => Branch { is_uniform: false },
        ["bra", "uni"] => Branch { is_uniform: true },
        ["ret"] => Return,
        _ => return None,
    })
}
