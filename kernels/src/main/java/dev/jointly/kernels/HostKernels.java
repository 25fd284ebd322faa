package dev.jointly.kernels;

/**
 * One backend's kernels for data that stay in the host's memory, on the heap or in a mapped file.
 * They read their inputs once, so copying those to a {@link Workspace} would cost as much as the
 * work. Thread-safe.
 *
 * @param backend the name of the backend whose forms these are
 */
public record HostKernels(
    String backend, DensePass dense, ProbitPass probit, HeatBath heatBath, Scan scan) {}
