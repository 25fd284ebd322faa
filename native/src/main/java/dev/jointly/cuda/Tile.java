package dev.jointly.cuda;

import java.util.Arrays;
import java.util.List;

/**
 * The versions of the matrix product's tile, fastest first, as tile.cuh and panel.cuh have them.
 */
enum Tile {
  MMA(90, 3, 16, "FP64 tensor cores (mma.m16n8k8)"),
  WMMA(80, 3, 16, "FP64 tensor cores (wmma)"),
  PLAIN(Context.MIN_COMPUTE_CAPABILITY, 2, 8, "no tensor cores");

  /** The rows and columns of the sums that a block holds. */
  static final int SIDE = 128;

  private static final int PADDING = 4;

  final int architecture;
  final int sharedBytes;
  final String label;

  Tile(int architecture, int stages, int slabDepth, String label) {
    this.architecture = architecture;
    this.sharedBytes = stages * 2 * SIDE * (slabDepth + PADDING) * Double.BYTES;
    this.label = label;
  }

  /** The later cards that lack the shared memory are also those without fast double precision. */
  static List<Tile> supportedBy(Context device) {
    return Arrays.stream(values())
        .filter(tile -> device.architecture >= tile.architecture)
        .filter(tile -> tile == PLAIN || device.maxSharedBytes >= tile.sharedBytes)
        .toList();
  }
}
