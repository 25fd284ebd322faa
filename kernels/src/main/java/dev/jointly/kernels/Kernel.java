package dev.jointly.kernels;

/** The kinds of work that are counted, priced, verified and timed. */
public enum Kernel {
  /**
   * {@link Workspace#product} and {@link Workspace#margins} on linear tables; counted in products.
   */
  PRODUCT("product"),
  /** {@link Workspace#product} on logs; counted in products. */
  LOG_PRODUCT("log_product"),
  /** Every form of {@link Workspace#contract}; counted in products. */
  CONTRACT("contract"),
  /** {@link Workspace#sweep}; counted in entries times mixed axes. */
  SWEEP("sweep"),
  /** {@link Workspace#transfer}; counted in products. */
  TRANSFER("transfer"),
  /** {@link Workspace#exp}, {@link Workspace#log} and {@link Workspace#affine}; in entries. */
  MAP("map"),
  /** {@link Workspace#extent}; counted in entries. */
  EXTENT("extent");

  private final String label;

  Kernel(String label) {
    this.label = label;
  }

  /** The name that reports use. */
  public String label() {
    return label;
  }
}
