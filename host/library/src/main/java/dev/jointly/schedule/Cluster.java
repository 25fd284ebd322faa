package dev.jointly.schedule;

/** Other machines, which can run some of a program's slices each. */
public interface Cluster {}
