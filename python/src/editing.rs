//! Reading and changing a universe in place.

use lifegrid::{BoardOptions, Error, ErrorKind, Result, Shape, Topology, Universe, Workspace};

use crate::error::invalid;

/// The cell that `x` and `y` mean, which on a torus may be across its edges.
pub fn wrapped(shape: Option<Shape>, x: i64, y: i64) -> (i64, i64) {
    match shape.filter(|shape| shape.topology() == Topology::Torus).map(Shape::size) {
        Some(size) => (x.rem_euclid(size.width() as i64), y.rem_euclid(size.height() as i64)),
        None => (x, y),
    }
}

/// Gives `universe` whatever the `options` say of its rule and board. After an error it is as it was.
pub fn adopt(universe: &mut Universe, options: &BoardOptions) -> Result<()> {
    let topology = options.topology().or(universe.topology());
    let shape = match (options.size().or(universe.size()), topology) {
        _ if options.is_unbounded() => None,
        (Some(size), topology) => Some(Shape::new(size, topology.unwrap_or_default())?),
        (None, Some(_)) => {
            return Err(invalid("a board needs a size, as in topology = 'T300,200'"));
        }
        (None, None) => None,
    };
    let is_resized = shape.map(Shape::size) != universe.size();
    let mut resized = is_resized.then(|| universe.to_shape(shape)).transpose()?;
    let target = resized.as_mut().unwrap_or(universe);
    options.rule().map_or(Ok(()), |rule| target.try_set_rule(rule.clone()))?;
    shape.map_or(Ok(()), |shape| target.set_topology(shape.topology()))?;
    if let Some(resized) = resized {
        *universe = resized;
    }
    Ok(())
}

/// The x and y of each cell that is not dead, in reading order, and then its state if that is wanted.
pub fn live_cells(universe: &Universe, with_states: bool) -> Result<Vec<i64>> {
    let population = universe.population();
    let length = population.saturating_mul(2 + u128::from(with_states));
    let mut numbers = Vec::new();
    if length > (Workspace::new().budget() / 8).into()
        || numbers.try_reserve_exact(length as usize).is_err()
    {
        let cause =
            format!("{population} live cells do not fit in memory; list those of a cropped() copy");
        return Err(Error::new(ErrorKind::TooLarge, cause));
    }
    universe.for_each_live_cell(|x, y| {
        numbers.extend([x, y]);
        numbers.extend(with_states.then(|| i64::from(universe.state(x, y))));
    });
    universe.check_file().map(|()| numbers)
}
