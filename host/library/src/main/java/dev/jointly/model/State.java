package dev.jointly.model;

/** The values that a lambda is evaluated at. It is valid only during that call. */
public abstract class State {
  /** Only Jointly makes subclasses, and later releases may add abstract methods. */
  protected State() {}

  /** The value of a variable with numeric levels, or of a covariate that ranges over numbers. */
  public abstract double number(String name);

  /** The index of a finite variable's level, counting from 0. */
  public abstract int index(String name);

  /** Whether a variable has this level. */
  public abstract boolean is(String name, String level);
}
