//! Comparing what two builds left behind.

use super::{Call, harness::Outcome, layout::Layout, scalar::Scalar};

/// How far floats may differ, relative to the larger of them and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Not by a bit, except that one NaN is as good as another.
    Exact,
    /// By as much as reordering a long sum may cause.
    Rounding,
    /// By this much.
    Relative(f64),
}

impl Tolerance {
    fn accepts(self, scalar: Scalar, first: u64, second: u64) -> bool {
        if first == second || !scalar.is_float() {
            return first == second;
        }
        let (first, second) = (scalar.float_value(first), scalar.float_value(second));
        let limit = match (self, scalar.bytes) {
            _ if !(first.is_finite() && second.is_finite()) => return first.is_nan() && second.is_nan(),
            (Self::Exact, _) => return false,
            (Self::Relative(limit), _) => limit,
            (Self::Rounding, 2) => 5e-2,
            (Self::Rounding, 4) => 1e-4,
            (Self::Rounding, _) => 1e-12,
        };
        (first - second).abs() <= limit * first.abs().max(second.abs()).max(1.0)
    }
}

/// The first way in which `found` differs from `wanted`, to follow the name of the build that gave `found`.
pub fn difference(call: &Call, layout: &Layout, wanted: &Outcome, found: &Outcome, limit: Tolerance) -> Option<String> {
    if let Some(scalar) = call.result.filter(|&scalar| !limit.accepts(scalar, wanted.result, found.result)) {
        let (wanted, found) = (wanted.result, found.result);
        return Some(if (wanted ^ found) & scalar.mask() == 0 {
            format!("returned its {scalar} extended to {found:#x}, not {wanted:#x}")
        } else {
            format!("returned {}, not {}", scalar.show(found), scalar.show(wanted))
        });
    }
    if found.controls != wanted.controls {
        return Some(format!("left the float and vector modes at {:#x}, not {:#x}", found.controls, wanted.controls));
    }
    layout.arrays.iter().find_map(|array| {
        let element = array.element;
        (0..array.length).find_map(|index| {
            let [wanted, found] =
                [wanted, found].map(|it| it.arena.get(array.offset + index * element.bytes, element.bytes));
            (!limit.accepts(element, wanted, found)).then(|| {
                format!(
                    "left {} in element {index} of {}, not {}",
                    element.show(found),
                    array.name,
                    element.show(wanted)
                )
            })
        })
    })
}
