package dev.jointly.model;

/** What lies beyond the edge of a lattice, and at the sites that its mask leaves out. */
public enum Boundary {
  /** Sites fixed at 0, which add no term. A categorical lattice has a free edge. */
  ZERO,
  /** Sites fixed at 1. */
  ONE,
  /** The last row meets the first. Everything else outside is 0. */
  CYLINDER,
  /** The last row meets the first, and the last column meets the first. */
  TORUS
}
