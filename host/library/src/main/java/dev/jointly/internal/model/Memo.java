package dev.jointly.internal.model;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when it is first asked for. Threads that race only repeat the work. */
public final class Memo<T> {
  private final Supplier<T> maker;
  private volatile @Nullable T value;

  /** Takes a pure function. */
  public Memo(Supplier<T> maker) {
    this.maker = maker;
  }

  /** A value that is at hand. */
  public static <T> Memo<T> of(T value) {
    return new Memo<>(() -> value);
  }

  /** The value. */
  public T get() {
    T known = value;
    if (known == null) {
      known = maker.get();
      value = known;
    }
    return known;
  }
}
