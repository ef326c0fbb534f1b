//! How much work goes into a rule's code, and when.
//!
//! A rule starts on the interpreter, or on compiled code if it is B3/S23. It gets generated code,
//! and later a smaller circuit, once the work done and announced would take several times as long as
//! preparing those. So a short run never waits. The process remembers its last few rules, and many
//! short runs count as one long one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::generate::Code;
use super::interpreter::Interpreter;
use super::routine::{Body, KernelKind, Routine};
use super::stencil::{Arrangement, Stencil};
use super::{check, generate};
use crate::kernel::Backend;
use crate::rule::{Basis, Circuit, Effort, Table, synthesise};
use crate::system::{PerProcess, Process};

/// Whether the user allows generated code.
static MAY_GENERATE: PerProcess<bool> =
    PerProcess::new(|| std::env::var_os("LIFEGRID_GENERATE").is_none_or(|value| value != "0"));

const REMEMBERED_RULES: usize = 64;
/// About how many vector gates a core runs in a second.
const GATE_RATE: f64 = 1e10;
/// The seconds of stepping that repay each tier. The circuit of B3/S23 takes no search.
const QUICK_SECONDS: f64 = 0.002;
const THOROUGH_SECONDS: f64 = 0.025;
/// An interpreted gate takes about as long as this many others.
const INTERPRETED_GATE: f64 = 5.0;
/// The gates a cell of compiled B3/S23, with two inputs and with three.
const LIFE_GATES: [f64; 2] = [16.0, 8.5];
/// Generated code keeps to about this many gates, so that it stays in the CPU's cache of decoded
/// instructions. A longer row is stepped in parts.
const MOST_GATES: f64 = 1200.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// No generated code.
    Initial,
    /// Generated code, from a circuit that took no search.
    Quick,
    Thorough,
}

/// A rule on a back end, from which engines get their [`Routine`]s.
#[derive(Clone)]
pub(crate) struct Kernel {
    shared: Arc<Shared>,
    /// The kind of the last routine that this kernel or a clone has handed out.
    last_kind: Arc<Mutex<Option<KernelKind>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The preparation of one rule on one back end, which all their kernels share.
struct Shared {
    key: (Table, Backend),
    /// Another thread may have been preparing when this process forked, so no child may lock it.
    owner: Process,
    preparation: Mutex<Preparation>,
}

impl Shared {
    fn new(preparation: Preparation) -> Arc<Self> {
        let key = (preparation.table, preparation.backend);
        Arc::new(Self { key, owner: Process::this(), preparation: Mutex::new(preparation) })
    }

    fn recent(key @ (table, backend): (Table, Backend)) -> Arc<Self> {
        static RECENT: PerProcess<Mutex<Vec<Arc<Shared>>>> = PerProcess::new(Mutex::default);
        let mut recent = lock(&RECENT);
        let shared = match recent.iter().rposition(|shared| shared.key == key) {
            Some(index) => recent.remove(index),
            None => Self::new(Preparation::new(&table, backend, *MAY_GENERATE)),
        };
        if recent.len() == REMEMBERED_RULES {
            recent.remove(0);
        }
        recent.push(shared.clone());
        shared
    }

    fn with<T>(&self, act: impl FnOnce(&mut Preparation) -> T) -> T {
        if self.owner.is_this() {
            act(&mut lock(&self.preparation))
        } else {
            act(&mut lock(&Self::recent(self.key).preparation))
        }
    }
}

impl Kernel {
    /// Nothing is prepared yet, unless the process has used this rule before.
    pub fn new(table: &Table, backend: Backend) -> Self {
        Self { shared: Shared::recent((*table, backend)), last_kind: Arc::default() }
    }

    /// A kernel for every back end, and one more for each that generates code. Each stays at its
    /// tier. The widest has the thorough circuit, and others have it for half of all rules.
    #[cfg(test)]
    pub fn testable(table: &Table) -> Vec<(Backend, Self)> {
        let at_tier = |backend, tier| {
            let preparation = Preparation {
                tier,
                work: f64::NEG_INFINITY,
                ..Preparation::new(table, backend, true)
            };
            (backend, Self { shared: Shared::new(preparation), last_kind: Arc::default() })
        };
        let mut kernels = Vec::new();
        for backend in Backend::testable() {
            kernels.push(at_tier(backend, Tier::Initial));
            if generate::supports(backend) {
                let is_thorough = backend == Backend::default() || table.get(backend.words() - 1);
                kernels
                    .push(at_tier(backend, if is_thorough { Tier::Thorough } else { Tier::Quick }));
            }
        }
        kernels
    }

    /// Prepares as well as is worth while for `updates` more cell updates.
    pub fn expect(&self, updates: f64) {
        self.shared.with(|preparation| preparation.expect(updates));
    }

    /// Counts cell updates that have been done.
    pub fn add_work(&self, updates: f64) {
        self.shared.with(|preparation| preparation.work += updates);
    }

    /// The time that a cell takes, roughly, with B3/S23 as 1.
    pub fn cost(&self) -> f64 {
        let (_, backend) = self.shared.key;
        self.shared.with(Preparation::gates) / LIFE_GATES[usize::from(backend.is_ternary())]
    }

    pub fn routine(&self, stencil: Stencil) -> Arc<Routine> {
        let routine = self.shared.with(|preparation| preparation.routine(stencil));
        *lock(&self.last_kind) = Some(routine.kind());
        routine
    }

    /// The same kernel, for routines that [`last_kind`](Self::last_kind) is not to count.
    pub fn unreported(&self) -> Self {
        Self { shared: self.shared.clone(), last_kind: Arc::default() }
    }

    /// `None` until a routine has been asked for.
    pub fn last_kind(&self) -> Option<KernelKind> {
        *lock(&self.last_kind)
    }
}

struct Preparation {
    table: Table,
    is_life: bool,
    backend: Backend,
    generates: bool,
    tier: Tier,
    /// The cell updates done so far.
    work: f64,
    /// The rest is made when it is first needed, and again in a new tier.
    made: Made,
}

#[derive(Default)]
struct Made {
    gates: Option<f64>,
    circuits: Vec<((Table, Basis, Effort), Arc<Circuit>)>,
    interpreter: Option<Arc<Interpreter>>,
    parts: HashMap<Stencil, Arc<Code>>,
    routines: HashMap<Stencil, Arc<Routine>>,
}

impl Preparation {
    fn new(table: &Table, backend: Backend, may_generate: bool) -> Self {
        Self {
            table: *table,
            is_life: table.is_life(),
            backend,
            generates: may_generate && generate::supports(backend),
            tier: Tier::Initial,
            work: 0.0,
            made: Made::default(),
        }
    }

    fn expect(&mut self, updates: f64) {
        while self.tier < Tier::Thorough {
            let vectors = (self.work + updates) / (64 * self.backend.words()) as f64;
            let (next, worth) = match self.tier {
                _ if self.is_life => (Tier::Thorough, QUICK_SECONDS),
                Tier::Initial => (Tier::Quick, QUICK_SECONDS),
                _ => (Tier::Thorough, THOROUGH_SECONDS),
            };
            if vectors * self.gates() / GATE_RATE < worth {
                return;
            }
            self.tier = next;
            self.forget();
        }
    }

    fn forget(&mut self) {
        self.made = Made { circuits: std::mem::take(&mut self.made.circuits), ..Made::default() };
    }

    fn is_generated(&self) -> bool {
        self.generates && self.tier > Tier::Initial
    }

    /// The time that a cell takes, in gates.
    fn gates(&mut self) -> f64 {
        if let Some(gates) = self.made.gates {
            return gates;
        }
        let gates = if self.is_life {
            LIFE_GATES[usize::from(self.backend.is_ternary())]
        } else if self.is_generated() {
            self.native_circuit(self.table).gates_per_cell().max(4.0)
        } else {
            INTERPRETED_GATE * self.interpreter().passes() as f64
        };
        *self.made.gates.insert(gates)
    }

    fn effort(&self) -> Effort {
        if self.tier == Tier::Thorough { Effort::Thorough } else { Effort::Quick }
    }

    fn native_circuit(&mut self, table: Table) -> Arc<Circuit> {
        let basis = if self.backend.is_ternary() { Basis::ThreeInput } else { Basis::TwoInput };
        self.circuit(table, basis, self.effort())
    }

    fn circuit(&mut self, table: Table, basis: Basis, effort: Effort) -> Arc<Circuit> {
        let key = (table, basis, effort);
        if let Some((_, circuit)) = self.made.circuits.iter().find(|(known, _)| *known == key) {
            return circuit.clone();
        }
        let circuit = Arc::new(synthesise(&table, basis, effort));
        self.made.circuits.push((key, circuit.clone()));
        circuit
    }

    fn interpreter(&mut self) -> Arc<Interpreter> {
        if let Some(interpreter) = &self.made.interpreter {
            return interpreter.clone();
        }
        // Beside generated code it only serves as a check, which is not worth a second search.
        let effort = if self.is_generated() { Effort::Quick } else { self.effort() };
        let circuit = self.circuit(self.table, Basis::TwoInput, effort);
        let netlist = &circuit.0[0][0];
        assert!(netlist.table() == self.table, "synthesis keeps the rule");
        self.made.interpreter.insert(Arc::new(Interpreter::new(netlist))).clone()
    }

    fn routine(&mut self, stencil: Stencil) -> Arc<Routine> {
        if let Some(routine) = self.made.routines.get(&stencil) {
            return routine.clone();
        }
        let is_window = stencil.arrangement == Arrangement::Window;
        let body = if self.is_life && (is_window || !self.is_generated()) {
            Body::Life
        } else if !self.is_generated() {
            Body::Interpreted(self.interpreter())
        } else if let Some(parts) = self.parts(stencil) {
            Body::Generated(parts)
        } else {
            self.generates = false;
            self.forget();
            return self.routine(stencil);
        };
        let routine = Arc::new(Routine { stencil, body });
        self.made.routines.insert(stencil, routine.clone());
        routine
    }

    /// The code for each part of a row. `None` if some cannot be made, or fails its check.
    fn parts(&mut self, stencil: Stencil) -> Option<Vec<Arc<Code>>> {
        let affordable = MOST_GATES / (self.gates() * stencil.output_rows() as f64);
        let longest = 2 << (affordable / 2.0).max(1.0).log2() as u32;
        let starts = (0..stencil.columns).step_by(longest);
        let columns = |start| longest.min(stencil.columns - start);
        starts.map(|start| self.part(Stencil { columns: columns(start), ..stencil })).collect()
    }

    fn part(&mut self, stencil: Stencil) -> Option<Arc<Code>> {
        if let Some(code) = self.made.parts.get(&stencil) {
            return Some(code.clone());
        }
        let table =
            if generate::is_transposed(stencil) { self.table.transposed() } else { self.table };
        let code = Arc::new(Code::new(&self.native_circuit(table), stencil, self.backend)?);
        let generated = Routine { stencil, body: Body::Generated(vec![code.clone()]) };
        let interpreted = Routine { stencil, body: Body::Interpreted(self.interpreter()) };
        let is_right = check::agree([&generated, &interpreted], self.backend);
        debug_assert!(is_right, "the code for {:?} on {stencil:?} is wrong", self.table);
        self.made.parts.insert(stencil, code.clone());
        is_right.then_some(code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;

    const STENCIL: Stencil = Stencil { arrangement: Arrangement::Woven, columns: 4 };

    fn prepared(rule: &str, may_generate: bool) -> Preparation {
        let rule: Rule = rule.parse().unwrap();
        Preparation::new(rule.table(), Backend::default(), may_generate)
    }

    fn generated_or(otherwise: KernelKind) -> KernelKind {
        if generate::supports(Backend::default()) { KernelKind::Generated } else { otherwise }
    }

    #[test]
    fn only_a_long_run_waits_for_code() {
        for (rule, first) in
            [("B3/S23", KernelKind::Compiled), ("B2-a/S12", KernelKind::Interpreted)]
        {
            let mut preparation = prepared(rule, true);
            preparation.expect(1e5);
            assert_eq!(preparation.routine(STENCIL).kind(), first);
            preparation.expect(1e12);
            assert_eq!(preparation.tier, Tier::Thorough);
            assert_eq!(preparation.routine(STENCIL).kind(), generated_or(first));
        }
    }

    #[test]
    fn many_short_runs_count_as_a_long_one() {
        let mut preparation = prepared("B36/S23", true);
        preparation.work = 1e12;
        preparation.expect(1.0);
        assert_eq!(preparation.routine(STENCIL).kind(), generated_or(KernelKind::Interpreted));
    }

    #[test]
    fn no_code_is_generated_without_leave() {
        let mut preparation = prepared("B36/S23", false);
        preparation.expect(1e12);
        assert_eq!(preparation.routine(STENCIL).kind(), KernelKind::Interpreted);
    }
}
