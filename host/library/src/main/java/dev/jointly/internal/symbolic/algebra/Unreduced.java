package dev.jointly.internal.symbolic.algebra;

import java.util.List;

/** Says that a formula has no {@link RationalForm} on a region, though it may on these parts. */
final class Unreduced extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient List<Region> parts;

  Unreduced(List<Region> parts) {
    super(null, null, false, false);
    this.parts = parts;
  }

  /** For a formula that no cases would help. */
  Unreduced() {
    this(List.of());
  }

  List<Region> parts() {
    return parts;
  }
}
