//! The `l` elements of Wavefront OBJ.

use std::fs;
use std::io::Write;
use std::path::Path;

use glam::Vec3;

use super::OutputFile;
use super::curves::CurveSet;
use super::error::{Limit, Result, invalid, quote_excerpt};
use super::hierarchy::FileContents;
use super::parallel_format::format_in_parallel;
use crate::groom::Strands;

const NO_CURVES_HINT: &str = "it has no `l` lines. Blender leaves hair out of OBJ: convert it to a mesh first \
    (Object > Convert > Mesh), or export Alembic or USD";

pub(super) fn read(path: &Path) -> Result<FileContents> {
    let mut elements = Elements::default();
    let mut statement = String::new();
    // Names and comments may be in any encoding; `v` and `l` statements are ASCII.
    let bytes = fs::read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    for (line_index, line) in text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).enumerate()
    {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.push_str(line.trim_end_matches('\\'));
        statement.push(' ');
        if !line.ends_with('\\') {
            elements.parse_statement(&statement).map_err(|error| invalid!("line {}: {error}", line_index + 1))?;
            statement.clear();
        }
    }
    Ok(FileContents { no_curves_hint: NO_CURVES_HINT, ..FileContents::from_set(elements.into_curves()?)? })
}

#[derive(Default)]
struct Elements {
    vertices: Vec<Vec3>,
    colours: Vec<Vec3>,
    /// `l` elements that are complete strands.
    polylines: Vec<Vec<u32>>,
    /// Two-vertex `l` elements, each with the number of polylines that precede it. Blender writes every strand this
    /// way.
    edges: Vec<([u32; 2], usize)>,
}

impl Elements {
    fn parse_statement(&mut self, statement: &str) -> Result<()> {
        let mut tokens = statement.split_whitespace();
        match tokens.next() {
            Some("v") => {
                let numbers: Vec<f32> = tokens.map(parse_coordinate).collect::<Result<_>>()?;
                let position = numbers
                    .first_chunk()
                    .ok_or_else(|| invalid!("expected 3 vertex coordinates, not {}", numbers.len()))?;
                self.vertices.push(Vec3::from_array(*position));
                self.colours.extend(numbers.get(3..6).map(Vec3::from_slice));
                Limit::POINTS.check(self.vertices.len())?;
            }
            Some("l") => {
                let indices: Vec<u32> = tokens.map(|token| self.parse_index(token)).collect::<Result<_>>()?;
                match indices[..] {
                    [from, to] => self.edges.push(([from, to], self.polylines.len())),
                    _ => self.polylines.push(indices),
                }
            }
            Some(token) if token.contains('\0') => return Err(invalid!("is not UTF-8 or ASCII text")),
            _ => {}
        }
        Ok(())
    }

    /// Positive indices are 1-based, and negative ones are relative to the last vertex. A texture index may follow a
    /// slash.
    fn parse_index(&self, token: &str) -> Result<u32> {
        let index: i64 = token
            .split('/')
            .next()
            .unwrap_or(token)
            .parse()
            .map_err(|_| invalid!("expected a vertex index, not {}", quote_excerpt(token)))?;
        let zero_based = if index < 0 { index + self.vertices.len() as i64 } else { index - 1 };
        u32::try_from(zero_based).map_err(|_| invalid!("vertex index {index} is out of range"))
    }

    fn into_curves(self) -> Result<CurveSet> {
        let indices = self.polylines.iter().flatten().chain(self.edges.iter().flat_map(|(edge, _)| edge));
        let vertex_count = self.vertices.len();
        if let Some(&index) = indices.max().filter(|&&index| index as usize >= vertex_count) {
            return Err(invalid!(
                "an `l` line uses vertex {}, but there are only {vertex_count}",
                u64::from(index) + 1
            ));
        }
        let edges: Vec<_> = self.edges.iter().map(|&(edge, _)| edge).collect();
        let chains = chain_edges(&edges, vertex_count).into_iter().map(|(edge, chain)| (self.edges[edge].1, chain));
        let mut strands: Vec<_> = chains.chain(self.polylines.into_iter().enumerate()).collect();
        strands.sort_by_key(|&(file_order, _)| file_order);

        let gather = |values: &[Vec3]| {
            strands.iter().flat_map(|(_, strand)| strand).map(|&index| values[index as usize]).collect()
        };
        Ok(CurveSet {
            points: gather(&self.vertices),
            colours: if self.colours.len() == vertex_count { gather(&self.colours) } else { Vec::new() },
            counts: strands.iter().map(|(_, strand)| strand.len() as u32).collect(),
            ..CurveSet::default()
        })
    }
}

fn parse_coordinate(token: &str) -> Result<f32> {
    token.parse().map_err(|_| invalid!("expected a number, not {}", quote_excerpt(token)))
}

/// Joins `edges`, given in any order, at each vertex of degree 2. Returns each chain's first edge index and its
/// vertices. A chain has the direction of the majority of its edges.
fn chain_edges(edges: &[[u32; 2]], vertex_count: usize) -> Vec<(usize, Vec<u32>)> {
    let mut adjacency = vec![(0_u8, [0; 2]); vertex_count];
    for (edge, endpoints) in edges.iter().enumerate() {
        for &vertex in endpoints {
            let (degree, incident_edges) = &mut adjacency[vertex as usize];
            incident_edges[usize::from(*degree > 0)] = edge;
            *degree = degree.saturating_add(1);
        }
    }
    let mut is_visited = vec![false; edges.len()];
    let mut chains = Vec::new();
    for (first_edge, &[from, to]) in edges.iter().enumerate() {
        if std::mem::replace(&mut is_visited[first_edge], true) {
            continue;
        }
        let mut direction_votes = 1;
        let mut follow_chain = |mut vertex: u32, outgoing_end: usize| {
            let mut path = vec![vertex];
            while let (2, incident_edges) = adjacency[vertex as usize]
                && let Some(&edge) = incident_edges.iter().find(|&&edge| !is_visited[edge])
            {
                is_visited[edge] = true;
                direction_votes += if edges[edge][outgoing_end] == vertex { 1 } else { -1 };
                vertex = edges[edge][usize::from(edges[edge][0] == vertex)];
                path.push(vertex);
            }
            path
        };
        let forward = follow_chain(to, 0);
        let backward = follow_chain(from, 1);
        let mut chain: Vec<u32> = backward.into_iter().rev().chain(forward).collect();
        if direction_votes < 0 {
            chain.reverse();
        }
        chains.push((first_edge, chain));
    }
    chains
}

pub(super) fn write(file: &mut OutputFile, strands: &Strands) -> Result<()> {
    writeln!(file, "o hair")?;
    format_in_parallel(file, strands.points.len(), |text, index| {
        let Vec3 { x, y, z } = strands.points[index];
        writeln!(text, "v {x} {y} {z}")
    })?;
    Ok(format_in_parallel(file, strands.len(), |text, strand| {
        write!(text, "l")?;
        strands.range(strand).try_for_each(|index| write!(text, " {}", index + 1))?;
        writeln!(text)
    })?)
}
