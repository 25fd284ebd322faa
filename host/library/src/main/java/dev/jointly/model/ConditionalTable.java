package dev.jointly.model;

/** The layout of a conditional table: the given variables' axes, and then the block's. */
public abstract class ConditionalTable {
  /** The most cells of a table. */
  public static final int MAX_CELLS = 1 << 27;

  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected ConditionalTable() {}

  /** The length of each axis. */
  public abstract int[] shape();

  /** The number of cells. */
  public abstract int cells();

  /** Fails unless an array's shape is the table's. */
  public abstract void requireShape(int[] found);

  /** Names a cell, as "a=1, b=low". */
  public abstract String describe(int cell);
}
