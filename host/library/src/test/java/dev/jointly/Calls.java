package dev.jointly;

import dev.jointly.error.JointlyException;
import dev.jointly.model.NetworkBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;

/** A varied stream of library calls, each of which depends only on its number. */
final class Calls {
  static final int KINDS = 12;

  /** After so many calls the models' structures come again, with other numbers. */
  static final int SHAPES = KINDS * 7 * 10;

  private Calls() {}

  /** A network whose size, edges and numbers all come from the seed. */
  static Model network(long seed, int size, double density) {
    SplittableRandom random = new SplittableRandom(seed);
    SplittableRandom edges = new SplittableRandom(seed % SHAPES);
    NetworkBuilder<Model> network = Model.network(random.doubles(size, -1, 1).toArray());
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < i; j++) {
        double slope = edges.nextDouble() < density ? random.nextGaussian() / 2 : 0;
        network.slope(i, j, slope).slope(j, i, slope);
      }
    }
    return network.build();
  }

  /** Every digit of the answer, or the failure. */
  static String make(Jointly jointly, int number) {
    try {
      return answer(jointly, number);
    } catch (JointlyException | CancellationException e) {
      return e.getClass().getSimpleName() + ", interrupted: " + Thread.interrupted();
    }
  }

  private static String answer(Jointly jointly, int number) {
    Model model = network(number, 4 + number % 7, 0.5);
    double slope = 0.1 + number % 97 / 200.0;
    return switch (number % KINDS) {
      case 0 -> {
        if (number % (5 * KINDS) > 0) {
          yield jointly.check(model).reason();
        }
        McmcOptions options = McmcOptions.defaults().withSeed(number).withDraws(100);
        yield jointly.fit(Toy.RIGHT.model(), options).parameters().toString();
      }
      case 1 -> "" + jointly.joint(model).logZ().value();
      case 2 -> Arrays.toString(jointly.joint(model).marginals().of("x2").probabilities());
      case 3 -> Arrays.toString(jointly.joint(model).sample(20, number).column("x3"));
      case 4 -> {
        Model field =
            Model.lattice(3 + number % 5, 4 + number % 7).alpha(-1).beta1(slope).beta2(0.3).build();
        yield "" + jointly.joint(field).logZ().value();
      }
      case 5 -> {
        SplittableRandom random = new SplittableRandom(number);
        double[][] rows = new double[60][];
        Arrays.setAll(rows, _ -> random.ints(3, 0, 2).asDoubleStream().toArray());
        yield jointly.fitNetwork(Data.of(List.of("a", "b", "c"), rows)).parameter("a:c").toString();
      }
      case 6 -> {
        Model mixed =
            Model.builder()
                .real("x")
                .binary("d")
                .of("x")
                .logDensity(slope + "*x*d - x^4")
                .of("d")
                .logit(slope + "*x")
                .build();
        yield "" + jointly.joint(mixed).logZ().value();
      }
      case 7 -> "" + jointly.joint(Model.network(0, 0).slope(0, 1, slope).build()).logZ().value();
      case 8 -> {
        ProgressListener cancel =
            (_, _) -> {
              throw new CancellationException();
            };
        yield "" + jointly.joint(network(number, 8, 1)).withProgress(cancel).logZ().value();
      }
      case 9 -> {
        ProgressListener interrupt = (_, _) -> Thread.currentThread().interrupt();
        yield jointly.joint(network(number, 8, 1)).withProgress(interrupt).marginals().toString();
      }
      case 10 -> "" + jointly.joint(model, List.of(), Map.of("x1", "2")).logZ().value();
      default -> Arrays.toString(jointly.joint(model).grid(List.of("x4", "x1")).probabilities());
    };
  }
}
