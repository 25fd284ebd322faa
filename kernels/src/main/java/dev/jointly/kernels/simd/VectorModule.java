package dev.jointly.kernels.simd;

import org.jspecify.annotations.Nullable;

/** Lets a program put off loading the vector module, which is slow, until work calls for it. */
public final class VectorModule {
  private static volatile @Nullable Runnable loader;

  private VectorModule() {}

  /** Names what loads the module. It runs at most once, before any use of vectors. */
  public static void loadWith(Runnable action) {
    loader = action;
  }

  static void load() {
    Runnable action = loader;
    if (action != null) {
      action.run();
    }
  }
}
