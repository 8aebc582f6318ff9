//! Compares tessellated curves with each basis's closed form.

use glam::{DVec3, Vec3, dvec3};

use super::{BASES_ABC, make_usda, read_from_bytes};

/// A cubic basis in matrix form.
struct Basis {
    /// The basis matrix times `divisor`, with rows for t³, t², t and 1.
    matrix: [[i32; 4]; 4],
    divisor: f64,
    /// Control points from one span to the next.
    stride: usize,
}

const BEZIER: Basis =
    Basis { matrix: [[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 3, 0, 0], [1, 0, 0, 0]], divisor: 1.0, stride: 3 };
const B_SPLINE: Basis =
    Basis { matrix: [[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]], divisor: 6.0, stride: 1 };
const CATMULL_ROM: Basis =
    Basis { matrix: [[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]], divisor: 2.0, stride: 1 };
const HERMITE: Basis =
    Basis { matrix: [[2, 1, -2, 1], [-3, -2, 3, -1], [0, 1, 0, 0], [1, 0, 0, 0]], divisor: 1.0, stride: 2 };
const POWER: Basis =
    Basis { matrix: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], divisor: 1.0, stride: 4 };

fn sample_cubic(Basis { matrix, divisor, stride }: &Basis, points: &[DVec3]) -> Vec<DVec3> {
    let evaluate = |span: &[DVec3], t: f64| {
        let apply_row = |row: &[i32; 4]| {
            row.iter().zip(span).map(|(&coefficient, &point)| f64::from(coefficient) * point).sum::<DVec3>()
        };
        matrix.iter().fold(DVec3::ZERO, |sum, coefficients| sum * t + apply_row(coefficients)) / divisor
    };
    points
        .windows(4)
        .step_by(*stride)
        .flat_map(|span| (0..=100).map(move |i| evaluate(span, f64::from(i) / 100.0)))
        .collect()
}

fn add_phantom_points(points: &[DVec3]) -> Vec<DVec3> {
    let last = points.len() - 1;
    [&[2.0 * points[0] - points[1]], points, &[2.0 * points[last] - points[last - 1]]].concat()
}

/// The B-spline basis function, by the Cox-de Boor recursion.
fn evaluate_basis(knots: &[f64], order: usize, u: f64) -> f64 {
    let ramp = |from: f64, to: f64| if from == to { 0.0 } else { (u - from) / (to - from) };
    match order {
        1 => f64::from(knots[0] <= u && u < knots[1]),
        _ => {
            ramp(knots[0], knots[order - 1]) * evaluate_basis(knots, order - 1, u)
                + ramp(knots[order], knots[1]) * evaluate_basis(&knots[1..], order - 1, u)
        }
    }
}

fn make_helix(count: usize, radius: f64, radians_per_point: f64) -> Vec<DVec3> {
    let angles = (0..count).map(|i| i as f64 * radians_per_point);
    angles.map(|angle| dvec3(radius * angle.cos(), 1.7 - 0.001 * angle, radius * angle.sin())).collect()
}

fn format_points(points: &[DVec3]) -> String {
    let tuples: Vec<_> = points.iter().map(|point| (point.x, point.y, point.z)).collect();
    format!("int[] curveVertexCounts = [{}]\npoint3f[] points = {tuples:?}", points.len())
}

/// Asserts that the Hausdorff distance between `strand` and `curve` is within 0.1% of the curve's length, and returns
/// it.
#[track_caller]
fn assert_within_tolerance(strand: &[Vec3], curve: &[DVec3], case: &str) -> f64 {
    let strand: Vec<_> = strand.iter().map(|point| point.as_dvec3()).collect();
    let distance = |point: DVec3, polyline: &[DVec3]| {
        let to_segment = |&[a, b]: &[DVec3; 2]| {
            let t = (point - a).dot(b - a) / a.distance_squared(b).max(1e-30);
            point.distance(a.lerp(b, t.clamp(0.0, 1.0)))
        };
        polyline.array_windows().map(to_segment).fold(f64::MAX, f64::min)
    };
    let compute_max_distance =
        |from: &[DVec3], to: &[DVec3]| from.iter().map(|&point| distance(point, to)).fold(0.0, f64::max);
    let end_error = strand[0].distance(curve[0]).max(strand[strand.len() - 1].distance(curve[curve.len() - 1]));
    let error = compute_max_distance(&strand, curve).max(compute_max_distance(curve, &strand)).max(end_error);
    let length: f64 = curve.array_windows().map(|[a, b]| a.distance(*b)).sum();
    assert!(error <= 1e-3 * length, "{case}: error {error} exceeds 0.1% of length {length}");
    error
}

#[test]
fn usd_bases_and_wraps_match_their_closed_forms() {
    for (name, basis) in [("bezier", BEZIER), ("bspline", B_SPLINE), ("catmullRom", CATMULL_ROM)] {
        for wrap in ["nonperiodic", "pinned", "periodic"] {
            // Loose waves, and coils 6 mm across.
            for (radius, radians_per_point) in [(0.04, 0.5), (0.003, 1.6)] {
                let points = make_helix(if wrap == "periodic" { 18 } else { 19 }, radius, radians_per_point);
                let controls = match wrap {
                    "periodic" => [&points[..], &points[..4 - basis.stride]].concat(),
                    "pinned" if name != "bezier" => add_phantom_points(&points),
                    _ => points.clone(),
                };
                let tokens = format!("token basis = \"{name}\"\ntoken wrap = \"{wrap}\"");
                let file = read_from_bytes(
                    "a.usda",
                    make_usda(&format!("def BasisCurves \"a\" {{\n{tokens}\n{}\n}}", format_points(&points))),
                );
                let strand = file.unwrap().strands.points;
                let case = format!("{name} {wrap} {radius}");
                let error = assert_within_tolerance(&strand, &sample_cubic(&basis, &controls), &case);
                assert!(error < 6e-5 && strand.len() < 200, "{case}: {error} m with {} points", strand.len());
            }
        }
    }
}

#[test]
fn nurbs_of_any_order_match_their_closed_form() {
    let points = make_helix(9, 0.03, 0.9);
    for order in 2..=6 {
        for weights in [[1.0; 9], [1.0, 0.2, 3.0, 1.0, 0.5, 8.0, 1.0, 0.7, 1.0]] {
            let knots: Vec<f64> = (0..9 + order).map(|i| (i.clamp(order - 1, 9) as f64).powi(2)).collect();
            let range = [knots[0] + 0.5, knots[9] - 0.5];
            let evaluate = |u: f64| {
                let terms = (0..9).map(|i| (evaluate_basis(&knots[i..], order, u) * weights[i], points[i]));
                terms.clone().map(|(weight, point)| weight * point).sum::<DVec3>()
                    / terms.map(|(weight, _)| weight).sum::<f64>()
            };
            let curve: Vec<_> =
                (0..=6000).map(|i| evaluate(range[0] + (range[1] - range[0]) * f64::from(i) / 6e3)).collect();
            let prim = format!(
                "def NurbsCurves \"a\" {{\n{}\nint[] order = [{order}]\ndouble[] knots = {knots:?}\n\
                 double[] pointWeights = {weights:?}\ndouble2[] ranges = [({}, {})]\n}}",
                format_points(&points),
                range[0],
                range[1],
            );
            assert_within_tolerance(
                &read_from_bytes("a.usda", make_usda(&prim)).unwrap().strands.points,
                &curve,
                &format!("order {order}"),
            );
        }
    }
}

#[test]
fn alembic_bases_match_their_closed_forms() {
    let points = [DVec3::ZERO, dvec3(0.1, 0.05, 0.0), dvec3(0.15, 0.0, 0.1), dvec3(0.3, -0.1, 0.1)];
    let arc = (0..=900).map(|i| f64::from(i).to_radians() / 10.0).map(|angle| dvec3(angle.cos(), angle.sin(), 0.0));
    let curves = [
        ("Bezier", sample_cubic(&BEZIER, &points)),
        ("B-spline", sample_cubic(&B_SPLINE, &points)),
        ("Catmull-Rom", sample_cubic(&CATMULL_ROM, &points)),
        ("Hermite", sample_cubic(&HERMITE, &points)),
        ("power", sample_cubic(&POWER, &points)),
        ("linear with a Catmull-Rom basis, as from Blender", sample_cubic(&CATMULL_ROM, &add_phantom_points(&points))),
        ("order 4 without knots, as from Blender", sample_cubic(&BEZIER, &points)),
        (
            "closed with three points repeated, as from Maya",
            sample_cubic(&B_SPLINE, &[&points[..], &points[..3]].concat()),
        ),
        ("rational", arc.collect()),
    ];
    let strands = read_from_bytes("a.abc", BASES_ABC).unwrap().strands;
    assert_eq!(strands.len(), curves.len());
    for (strand, (case, curve)) in strands.iter().zip(curves) {
        assert_within_tolerance(strand, &curve, case);
    }
}

#[test]
fn a_straight_spline_keeps_only_its_span_ends_and_widths_have_any_scope() {
    let read_widths = |tokens: &str, widths: &str| {
        let polyline: Vec<_> = (0..7).map(|i| DVec3::X * f64::from(i)).collect();
        let prim =
            format!("def BasisCurves \"a\" {{\n{tokens}\n{}\nfloat[] widths = {widths}\n}}", format_points(&polyline));
        let widths = read_from_bytes("a.usda", make_usda(&prim)).unwrap().strands.widths.unwrap();
        widths.iter().map(|width| (width * 100.0).round() / 100.0).collect::<Vec<_>>()
    };
    assert_eq!(read_widths("", "[2]"), [2.0; 3]);
    assert_eq!(read_widths("", "[3, 1, 2] (interpolation = \"varying\")"), [3.0, 1.0, 2.0]);
    assert_eq!(read_widths("", "[7, 6, 5, 4, 3, 2, 1]"), [7.0, 4.0, 1.0]);
    let b_spline = "token basis = \"bspline\"";
    assert_eq!(read_widths(b_spline, "[7, 6, 5, 4, 3, 2, 1]"), [6.0, 5.0, 4.0, 3.0, 2.0]);
    assert_eq!(read_widths(b_spline, "[1, 9, 1, 9, 1] (interpolation = \"varying\")"), [1.0, 9.0, 1.0, 9.0, 1.0]);
    let pinned = format!("{b_spline}\ntoken wrap = \"pinned\"");
    assert_eq!(
        read_widths(&pinned, "[1, 9, 1, 9, 1, 9, 1] (interpolation = \"varying\")"),
        [1.0, 9.0, 1.0, 9.0, 1.0, 9.0, 1.0]
    );
    assert_eq!(read_widths(&pinned, "[6, 4.5, 3, 1.5, 0]"), [6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
}
