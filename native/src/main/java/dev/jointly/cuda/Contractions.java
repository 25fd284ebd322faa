package dev.jointly.cuda;

import static dev.jointly.cuda.Tile.SIDE;

import dev.jointly.cuda.Context.KernelFunction;
import dev.jointly.cuda.LaunchBudget.BlockCost;
import dev.jointly.kernels.Contraction;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.ScaledOperands;
import java.util.ArrayList;
import java.util.List;

/** Launches one version of contract.cu. */
final class Contractions {
  /** In place of the weights, asks for the matrix product itself. */
  static final long NO_WEIGHTS = -1;

  /** The most steps of the depth in one launch. A block then takes 70 ms on the slowest card. */
  static final int MAX_STEPS = 1 << 13;

  /** The steps that cost as much as a block's padding, and weighing or storing its sums. */
  private static final int STEPS_TO_FINISH = 32;

  private final Products products;
  private final List<KernelFunction> functions = new ArrayList<>();
  private final KernelFunction scaled;

  Contractions(Context context, Tile tile, Products products) {
    this.products = products;
    scaled = context.function("contract", tile.architecture, "contract_scaled", tile.sharedBytes);
    for (String transposes : List.of("nn", "nt", "tn", "tt")) {
      functions.add(
          context.function(
              "contract", tile.architecture, "contract_" + transposes, tile.sharedBytes));
    }
  }

  /**
   * A block takes one tile. With weights, each strip of tiles writes its row sums to the scratch,
   * so a launch has only as many strips as that can hold, and later launches add to the same sums.
   * So do the launches among which a deep product's steps are shared.
   */
  void contract(Stream stream, Contraction shape, long left, long right, long weights, long out) {
    boolean weighed = weights != NO_WEIGHTS;
    int all = Math.ceilDiv(shape.columns(), SIDE);
    int strips = weighed ? Math.clamp(Stream.SCRATCH / shape.rows(), 1, all) : all;
    boolean inParts = weighed && strips > 1;
    int which = (shape.leftTransposed() ? 2 : 0) + (shape.rightTransposed() ? 1 : 0);
    for (long first = 0; first < all; first += strips) {
      long taken = Math.min(strips, all - first);
      for (long step = 0; step < shape.depth(); step += MAX_STEPS) {
        long steps = Math.min(MAX_STEPS, shape.depth() - step);
        stream
            .arguments()
            .integers(
                left + step * shape.leftDepthStride(), right + step * shape.rightDepthStride())
            .integers(weights, inParts ? stream.scratch() : out)
            .integers(shape.rows(), shape.depth(), shape.columns(), first * SIDE, taken)
            .integers(steps, first > 0 || step > 0 ? 1 : 0);
        long blocks = Math.ceilDiv(shape.rows(), SIDE) * taken;
        stream.launch(functions.get(which), blocks, 1, Stream.THREADS, cost(steps));
      }
    }
    if (inParts) {
      products.addParts(stream, stream.scratch(), strips, shape.rows(), Domain.LINEAR, out);
    }
  }

  /**
   * All strips and layers share a launch, since the operands' own scratch holds their row sums. The
   * matrices are read as they are, and neither a scaled copy nor their product is stored.
   */
  void contract(Stream stream, Contraction shape, ScaledOperands at) {
    List<ScaledOperands.Layer> layers = at.layers();
    long strips = Math.ceilDiv(shape.columns(), SIDE);
    long apart = strips * shape.rows();
    for (long step = 0; step < shape.depth(); step += MAX_STEPS) {
      long steps = Math.min(MAX_STEPS, shape.depth() - step);
      Arguments arguments =
          stream
              .arguments()
              .integers(
                  at.left() + step, at.depthScales() + step, at.right() + step * shape.columns())
              .integers(shape.rows(), shape.depth(), shape.columns(), strips)
              .integers(steps, step > 0 ? 1 : 0, layers.size());
      for (int i = 0; i < layers.size(); i++) {
        ScaledOperands.Layer layer = layers.get(i);
        arguments.integers(
            layer.weights(),
            layer.columnScales(),
            strips > 1 ? at.scratch() + i * apart : layer.out());
      }
      long blocks = Math.ceilDiv(shape.rows(), SIDE) * strips;
      stream.launch(scaled, blocks, 1, Stream.THREADS, cost(steps + SIDE));
    }
    for (int i = 0; i < layers.size() && strips > 1; i++) {
      products.addParts(
          stream,
          at.scratch() + i * apart,
          strips,
          shape.rows(),
          Domain.LINEAR,
          layers.get(i).out());
    }
  }

  /** The cost of a block that takes this many steps of the depth. */
  static BlockCost cost(long steps) {
    return new BlockCost(
        (double) (steps + STEPS_TO_FINISH) * SIDE * SIDE,
        2.0 * (steps + SIDE) * SIDE * Double.BYTES);
  }
}
