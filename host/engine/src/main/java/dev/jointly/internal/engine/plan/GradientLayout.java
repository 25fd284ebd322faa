package dev.jointly.internal.engine.plan;

import java.util.Map;

/**
 * Where a program adds each factor's marginal. Tied factors add into the same entries.
 *
 * @param entries how many the gradient has
 * @param offsets where each factor's table starts
 * @param images for each factor, the mirror image whose marginal it supplies as well
 */
public record GradientLayout(int entries, int[] offsets, MirrorImage[] images) {
  /** A factor of the half of a symmetric graph that is not swept, which is tied to its original. */
  public enum MirrorImage {
    /** There is none. */
    NONE,
    /** It has the same marginal. */
    SAME,
    /** It lists its two variables the other way round. */
    TRANSPOSED
  }

  /** For a program that gives no gradient. */
  static final GradientLayout EMPTY = new GradientLayout(0, new int[0], new MirrorImage[0]);

  static GradientLayout of(Structure structure, Map<Integer, MirrorImage> mirrored) {
    MirrorImage[] images = new MirrorImage[structure.scopes.length];
    for (int f = 0; f < images.length; f++) {
      images[f] = mirrored.getOrDefault(f, MirrorImage.NONE);
    }
    return new GradientLayout(structure.entries, structure.offsets, images);
  }
}
