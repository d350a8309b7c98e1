//! Tests of sentences about graphs, and of which columns are taken as the edges.

use super::{check, input, unread, with_sample};

const EDGES: &str = "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 30\n1 <= M <= 500\n1 <= u_i, v_i <= N";

#[test]
fn a_graph_may_be_a_tree() {
    check(
        "N\nu_1 v_1\n:\nu_{N-1} v_{N-1}\n\n2 <= N <= 40\n1 <= u_i < v_i <= N\nThe given graph is a tree.",
        "3\n1 2\n1 3",
        "3\n1 2\n1 2",
    );
}

#[test]
fn a_graph_may_be_simple() {
    check(&format!("{EDGES}\nThe graph is simple."), "3 2\n1 2\n3 1", "3 2\n1 2\n2 1");
}

#[test]
fn a_sample_shows_that_a_simple_graph_is_directed() {
    check(&format!("{EDGES}\nThe graph is simple."), "3 2\n1 2\n2 1", "3 2\n1 2\n1 2");
}

#[test]
fn a_graph_may_be_connected_too() {
    check(
        &format!("{EDGES}\nThe given graph is connected and has no self-loops or multiple edges."),
        "3 2\n1 2\n3 1",
        "4 3\n1 2\n2 3\n3 1",
    );
}

#[test]
fn a_graph_may_be_acyclic() {
    check(&format!("{EDGES}\nThe graph does not contain directed cycles."), "3 2\n1 2\n3 1", "2 2\n1 2\n2 1");
}

#[test]
fn a_graph_may_be_a_forest() {
    check(&format!("{EDGES}\nThe given graph is a forest."), "4 2\n1 2\n3 4", "4 2\n1 2\n2 1");
}

#[test]
fn a_remark_on_values_is_one_more_claim() {
    check(&format!("{EDGES} (u_i != v_i)"), "2 1\n1 2", "2 1\n1 1");
}

#[test]
fn an_undirected_graph_with_no_cycles_is_a_forest() {
    check(&format!("{EDGES}\nThe undirected graph is acyclic."), "3 2\n1 2\n2 3", "3 2\n1 2\n1 2");
}

#[test]
fn a_connected_graph_with_no_cycles_is_a_tree() {
    check(&format!("{EDGES}\nThe graph is connected and acyclic."), "3 2\n1 2\n2 3", "3 3\n1 2\n2 3\n1 3");
}

#[test]
fn a_directed_graph_with_no_cycles_need_be_no_forest() {
    let format = with_sample(&format!("{EDGES}\nThe directed graph has no cycles."), "2 1\n1 2").unwrap().unwrap();
    assert!(format.constraints.allow(&input("3 3\n1 2\n2 3\n1 3")));
}

#[test]
fn a_weight_before_an_edge_is_no_end_of_it() {
    let layout = "N\nw_1 u_1 v_1\n:\nw_{N-1} u_{N-1} v_{N-1}";
    let format = format!("{layout}\n\n2 <= N <= 7\n1 <= w_i <= 7\n1 <= u_i, v_i <= N\nThe graph is a tree.");
    check(&format, "3\n3 1 2\n1 2 3", "3\n1 2 3\n1 3 2");
}

#[test]
fn the_edges_are_the_pairs_that_m_counts() {
    let layout = "N M K\na_1 b_1\n:\na_K b_K\nu_1 v_1\n:\nu_M v_M";
    let format = format!("{layout}\n\n1 <= N, M, K <= 9\n1 <= a_i, b_i, u_i, v_i <= N\nThe graph is connected.");
    check(&format, "2 1 1\n1 2\n1 2", "2 1 1\n1 2\n1 1");
}

#[test]
fn a_sentence_that_could_be_about_two_graphs_is_unread() {
    let layout = "N P Q\na_1 b_1\n:\na_P b_P\nu_1 v_1\n:\nu_Q v_Q";
    let format = format!("{layout}\n\n1 <= N, P, Q <= 9\n1 <= a_i, b_i, u_i, v_i <= N\nThere are no self-loops.");
    assert_eq!(unread(&format, "2 1 1\n1 2\n1 2"), ["There are no self-loops."]);
}

const REACHABLE: &str = "Every town can be reached from every other town.";

#[test]
fn towns_that_reach_each_other_against_an_edge_are_connected() {
    check(&format!("{EDGES}\n{REACHABLE}"), "3 2\n1 2\n3 2", "3 2\n1 2\n2 1");
}

#[test]
fn a_reach_that_may_be_along_one_way_edges_is_unread() {
    assert_eq!(unread(&format!("{EDGES}\n{REACHABLE}"), "3 3\n1 2\n2 3\n3 1"), [REACHABLE]);
}
