package dev.jointly.internal.engine.graph;

/**
 * A part of a graph that shares no factor with the rest. Each of its variables has two levels or
 * more, and each of its factors depends on all of its variables.
 *
 * @param graph the part, with its variables numbered from zero and no constant
 * @param variables for each of them, its number in the whole graph, ascending
 */
public record ConnectedComponent(FactorGraph graph, int[] variables) {}
