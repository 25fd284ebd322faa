package dev.jointly.plan;

/** How a program sums the core of its graph. */
public enum Method {
  /** Variable by variable. The one method that can work wholly in the log domain. */
  ELIMINATION("variable elimination"),
  /** A dense core in three groups, at one multiply-add per state. */
  THREE_GROUPS("three-group product"),
  /** The same on the even and odd parts of its tables, at half a multiply-add per state. */
  EVEN_ODD("three-group product, split into even and odd parts"),
  /** A transfer recursion along a lattice-like graph. */
  SWEEP("fused sweep"),
  /** A sweep along half of a graph whose other half is its mirror image. */
  MIRRORED_SWEEP("fused sweep over half of a symmetric graph"),
  /** A few sweeps of a long homogeneous lattice, and a Gauss rule for its other columns. */
  LANCZOS("Lanczos recurrence on the transfer matrix");

  private final String label;

  Method(String label) {
    this.label = label;
  }

  /** The method's name in reports. */
  public String label() {
    return label;
  }
}
