//! What a user's words for the rule, the topology and the size ask for together.

use crate::error::{Error, Remedy, Result, Warning, WarningKind, quote};
use crate::geometry::{Shape, Size, Topology};
use crate::rule::Rule;

/// A rule and a board as a user asks for them. A file may say whatever is left open.
///
/// The more specific option wins, with a warning: a size over a topology, and that over the suffix of
/// a rule.
///
/// ```
/// use lifegrid::{BoardOptions, Loader, Topology};
///
/// let options = BoardOptions::parse(Some("B36/S23:T30,20"), Some("plane"), None)?;
/// assert_eq!(options.warnings().len(), 1);
/// let glider = Loader::new().board(&options).load("data/glider.rle")?;
/// assert_eq!(glider.shape().unwrap().to_string(), "P30,20");
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BoardOptions {
    rule: Option<Rule>,
    size: Option<Size>,
    topology: Option<Topology>,
    is_unbounded: bool,
    warnings: Vec<Warning>,
}

/// What a topology, or the suffix of a rule, asks for.
#[derive(Clone, Copy)]
enum Request {
    Edges(Topology),
    Board(Shape),
    Unbounded,
}

impl BoardOptions {
    /// The `rule` may have a suffix, as in `B3/S23:T30,20`. The `topology` is a name, `unbounded`, or
    /// a whole board such as `T30+5,20`.
    pub fn parse(rule: Option<&str>, topology: Option<&str>, size: Option<Size>) -> Result<Self> {
        Self::resolve(rule, topology, size, false)
    }

    /// Like [`parse`](Self::parse) for a soup, which has a size even on the unbounded plane. Returns
    /// the soup's own board too.
    pub fn parse_for_soup(
        rule: Option<&str>,
        topology: Option<&str>,
        size: Option<Size>,
    ) -> Result<(Self, Shape)> {
        let options = Self::resolve(rule, topology, size, true)?;
        let no_size = || Error::invalid("a soup needs a size").with_remedy(Remedy::GiveSize);
        let size = size.or(options.size).ok_or_else(no_size)?;
        let shape = Shape::new(size, options.topology.unwrap_or_default())?;
        Ok((options, shape))
    }

    fn resolve(
        rule: Option<&str>,
        topology: Option<&str>,
        size: Option<Size>,
        is_soup: bool,
    ) -> Result<Self> {
        let (rule, suffix) = rule.map(|text| text.split_once(':').unwrap_or((text, ""))).unzip();
        let suffix = suffix.filter(|text| !text.is_empty()).map(Request::of_suffix).transpose()?;
        let topology = topology.map(Request::of_topology).transpose()?;
        let mut options = Self { rule: rule.map(str::parse).transpose()?, ..Self::default() };
        for request in suffix.into_iter().chain(topology) {
            options.is_unbounded = matches!(request, Request::Unbounded);
            (options.size, options.topology) = match request {
                Request::Edges(topology) => (options.size, Some(topology)),
                Request::Board(shape) => (Some(shape.size), Some(shape.topology)),
                Request::Unbounded => (None, None),
            };
        }
        if size.is_some() && !(is_soup && options.is_unbounded) {
            options.size = size;
            options.is_unbounded = false;
        }
        let requests = [("the rule's suffix", suffix), ("the topology", topology)];
        let lost = |(source, request): (&str, Option<Request>)| options.overrides(source, request?);
        options.warnings = requests.into_iter().filter_map(lost).collect();
        Ok(options)
    }

    /// The warning for a `request` that has lost to a more specific one.
    fn overrides(&self, source: &str, request: Request) -> Option<Warning> {
        let is_kept = |it: Shape| (self.size, self.topology) == (Some(it.size), Some(it.topology));
        let asked = match request {
            Request::Unbounded if !self.is_unbounded => "the unbounded plane".into(),
            Request::Board(shape) if !is_kept(shape) => shape.to_string(),
            _ => return None,
        };
        let topology = self.topology.map_or("board".into(), |topology| topology.to_string());
        let outcome = match self.size {
            _ if self.is_unbounded => "the unbounded plane".into(),
            Some(size) => format!("the {size} {topology}"),
            None => format!("a {topology}"),
        };
        let cause =
            format!("{source} asks for {asked}, but a more specific option makes it {outcome}");
        Some(Warning::new(WarningKind::Ignored, cause))
    }

    /// The rule, if one is asked for.
    pub fn rule(&self) -> Option<&Rule> {
        self.rule.as_ref()
    }

    /// The board's size, if one is asked for.
    pub fn size(&self) -> Option<Size> {
        self.size
    }

    /// How its edges join, if that is asked for.
    pub fn topology(&self) -> Option<Topology> {
        self.topology
    }

    /// Whether the unbounded plane is asked for. There is then no size and no topology.
    pub fn is_unbounded(&self) -> bool {
        self.is_unbounded
    }

    /// One for each option that has lost to a more specific one.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The topology that gives a file of the right size this board, or the unbounded plane: a name if
    /// that says it all, and otherwise the whole board.
    pub fn topology_for(shape: Option<Shape>) -> String {
        let Some(shape) = shape else { return "unbounded".into() };
        let name = shape.topology.to_string();
        if name.parse().ok() == Some(shape.topology) { name } else { shape.to_string() }
    }
}

impl Request {
    fn of_suffix(text: &str) -> Result<Self> {
        Ok(Shape::from_suffix(text)?.map_or(Self::Unbounded, Self::Board))
    }

    fn of_topology(text: &str) -> Result<Self> {
        if let Ok(topology) = text.parse() {
            Ok(Self::Edges(topology))
        } else if text.replace(['-', '_', ' '], "").eq_ignore_ascii_case("unbounded") {
            Ok(Self::Unbounded)
        } else if text.contains(|sign: char| sign.is_ascii_digit()) {
            Self::of_suffix(text.trim_start_matches(':'))
        } else {
            Err(Error::invalid(format!(
                "{} is not a topology; choose from plane, torus, klein-bottle, cross-surface, \
                sphere, unbounded, or a board in Golly's notation, such as T300+5,200",
                quote(text)
            )))
        }
    }
}
