package dev.jointly.nd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.Sites;
import dev.jointly.error.BadInputException;
import dev.jointly.oddsratio.Compatibility;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Every layout gives the bits that plain Java arrays give. The numbers are exact in every type. */
class FromNd4jTest {
  @AutoClose private static final Jointly JOINTLY = Jointly.open(Settings.defaults());

  @ParameterizedTest
  @EnumSource
  void readsATableOfThreeAxes(Layouts layout) {
    Random random = new Random(1);
    double[] chances = new double[2 * 3 * 4];
    for (int cell = 0; cell < chances.length; cell += 2) {
      chances[cell] = random.nextInt(1, 32) / 64.0;
      chances[cell + 1] = 0.5 - chances[cell];
    }
    INDArray array = layout.of(Nd4j.createFromArray(chances).reshape(2, 3, 4));
    Model model =
        Model.builder()
            .binary("a")
            .variable("b", "x", "y", "z")
            .variable("c", "1", "2", "3", "4")
            .of("a", "b")
            .marginalOver("c")
            .table(FromNd4j.table(layout.of(Nd4j.ones(DataType.DOUBLE, 2, 3).div(6))))
            .of("c")
            .given("a", "b")
            .table(FromNd4j.table(array))
            .build();
    double[] joint = JOINTLY.joint(model).grid(List.of("a", "b", "c")).probabilities();
    for (int cell = 0; cell < chances.length; cell++) {
      assertThat(joint[cell]).isCloseTo(chances[cell] / 6, within(1e-14));
    }
  }

  @ParameterizedTest
  @EnumSource
  void readsANetworkByRows(Layouts layout) {
    double[] intercepts = {-1, 0.5, 0.25};
    double[][] slopes = {{0, 0.5, -2}, {0.75, 0, 1}, {-2, 1.5, 0}};
    Model found =
        FromNd4j.network(
                layout.of(Nd4j.createFromArray(intercepts)),
                layout.of(Nd4j.createFromArray(slopes)))
            .build();
    Model wanted = Model.network(intercepts).coefficients(slopes).build();
    assertThat(orderedLogZ(found)).isEqualTo(orderedLogZ(wanted));
  }

  @ParameterizedTest
  @EnumSource
  void readsALattice(Layouts layout) {
    double[][] alpha = {{-1, 0.5, 2}, {0.25, -3, 1}};
    double[][] beta = {{0.5, 1, -1}, {2, 0.125, 0.75}};
    Model found =
        Model.lattice(2, 3)
            .alpha(FromNd4j.rows(layout.of(Nd4j.createFromArray(alpha))))
            .beta1(FromNd4j.rows(layout.of(Nd4j.createFromArray(beta))))
            .beta2(FromNd4j.rows(layout.of(Nd4j.createFromArray(alpha))))
            .mask(
                FromNd4j.mask(
                    layout.of(Nd4j.createFromArray(new double[][] {{1, 1, 0}, {1, 1, 1}}))))
            .build();
    Model wanted =
        Model.lattice(2, 3)
            .alpha(alpha)
            .beta1(beta)
            .beta2(alpha)
            .mask(new boolean[][] {{true, true, false}, {true, true, true}})
            .build();
    assertThat(JOINTLY.joint(found).logZ().value()).isEqualTo(JOINTLY.joint(wanted).logZ().value());
  }

  @ParameterizedTest
  @EnumSource
  void readsDataAndSitesWithAMissingValue(Layouts layout) {
    double[][] rows = coins(40, 4);
    rows[3][1] = Double.NaN;
    INDArray array = layout.of(Nd4j.createFromArray(rows));
    List<String> names = List.of("a", "b", "c", "d");
    assertThat(JOINTLY.fitNetwork(FromNd4j.data(names, array)).parameters())
        .isEqualTo(JOINTLY.fitNetwork(Data.of(names, rows)).parameters());
    assertThat(JOINTLY.fitLattice(FromNd4j.sites(array)).parameters())
        .isEqualTo(JOINTLY.fitLattice(Sites.of(rows)).parameters());
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "LONG",
        "INT",
        "SHORT",
        "BYTE",
        "UBYTE",
        "UINT16",
        "UINT32",
        "UINT64",
        "BOOL",
        "BFLOAT16"
      })
  void readsEveryOtherType(DataType type) {
    double[][] rows = coins(5, 7);
    INDArray array = Nd4j.createFromArray(rows).castTo(type);
    assertThat(FromNd4j.matrix(array)).isDeepEqualTo(rows);
    assertThat(FromNd4j.matrix(array.transpose().dup('c').transpose())).isDeepEqualTo(rows);
    assertThat(FromNd4j.vector(array.getRow(2))).isEqualTo(rows[2]);
  }

  @Test
  void keepsTheSignAndTheDigitsOfIntegers() {
    assertThat(FromNd4j.vector(Nd4j.createFromArray(-3L, (1L << 40) + 1)))
        .containsExactly(-3, 0x1p40 + 1);
    assertThat(FromNd4j.vector(Nd4j.createFromArray(200).castTo(DataType.UINT8)))
        .containsExactly(200);
  }

  @Test
  void readsAVectorThatIsAScalarARowOrAColumn() {
    INDArray matrix = Nd4j.createFromArray(new double[][] {{1, 2}, {3, 4}});
    assertThat(FromNd4j.vector(Nd4j.scalar(2.5))).containsExactly(2.5);
    assertThat(FromNd4j.vector(matrix.getRow(1, true))).containsExactly(3, 4);
    assertThat(FromNd4j.vector(matrix.getColumn(1, true))).containsExactly(2, 4);
    assertThat(FromNd4j.matrix(matrix.getColumn(1, true))).isDeepEqualTo(new double[][] {{2}, {4}});
  }

  @Test
  void aConflictThatFloatsExplainIsWithinRounding() {
    INDArray joint = Nd4j.createFromArray(new double[][] {{0.13, 0.21}, {0.37, 0.29}});
    INDArray second = joint.divColumnVector(joint.sum(1));
    INDArray first = joint.transpose().divColumnVector(joint.sum(0));
    Model model =
        Model.builder()
            .binary("a", "b")
            .of("a")
            .given("b")
            .table(FromNd4j.table(first.castTo(DataType.FLOAT)))
            .of("b")
            .given("a")
            .table(FromNd4j.table(second.castTo(DataType.FLOAT)))
            .build();
    assertThat(model.check().conflicts()).singleElement().matches(c -> c.withinRounding());
    assertThat(model.check(1e-6).verdict()).isEqualTo(Compatibility.Verdict.COMPATIBLE);
  }

  @Test
  void namesWhatIsWrongWithAnArray() {
    INDArray wide = Nd4j.ones(DataType.DOUBLE, 2, 3).div(3);
    refuses(() -> FromNd4j.vector(wide), "shape [2, 3], but must be a vector");
    refuses(() -> FromNd4j.rows(wide.ravel()), "shape [6], but must be a matrix");
    refuses(() -> FromNd4j.rows(Nd4j.create(DataType.DOUBLE, 0, 3)), "empty");
    refuses(() -> FromNd4j.vector(Nd4j.create("low", "high")), "UTF8, not numbers");
    refuses(() -> FromNd4j.mask(wide), "row 1, column 1");
    refuses(() -> FromNd4j.data(List.of("a", "b"), wide), "row 1 must have 2 values");
    refuses(() -> Model.lattice(3, 2).alpha(FromNd4j.rows(wide)), "looks transposed");
    refuses(() -> table(wide), "looks transposed");
    refuses(() -> table(wide.transpose().dup('c')), "given b=x sum to 0.66");
    refuses(() -> table(Nd4j.valueArrayOf(new long[] {3, 2}, Double.NaN, DataType.DOUBLE)), "NaN");
  }

  private static void table(INDArray array) {
    Model.builder()
        .binary("a")
        .variable("b", "x", "y", "z")
        .of("a")
        .given("b")
        .table(FromNd4j.table(array));
  }

  private static void refuses(Runnable call, String cause) {
    assertThatThrownBy(call::run).isInstanceOf(BadInputException.class).hasMessageContaining(cause);
  }

  private static double orderedLogZ(Model model) {
    return JOINTLY.joint(model, List.of("x2"), Map.of()).logZ().value();
  }

  private static double[][] coins(int rows, int cols) {
    Random random = new Random(rows);
    double[][] coins = new double[rows][];
    Arrays.setAll(coins, _ -> random.ints(cols, 0, 2).asDoubleStream().toArray());
    return coins;
  }
}
