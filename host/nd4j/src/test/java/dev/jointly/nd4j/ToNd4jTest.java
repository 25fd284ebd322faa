package dev.jointly.nd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.jointly.Draws;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.variable.Variable;
import dev.jointly.verification.docs.Page;
import dev.jointly.verification.docs.Snippets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class ToNd4jTest {
  @AutoClose private static final Jointly JOINTLY = Jointly.open(Settings.defaults());

  /** A table for the spin and the stage together, and y given the spin is N(2 spin, 1). */
  private static final Model MIXED =
      Model.builder()
          .variable("spin", "-1", "1")
          .variable("stage", "low", "mid", "high")
          .real("y")
          .of("spin", "stage")
          .logDensity("2*spin*y + log(2)*(stage == 'high') + log(3)*(spin == 1)*(stage == 'low')")
          .of("y")
          .normal("2*spin", "1")
          .build();

  private static final double[][] MASSES = {{0.1, 0.1, 0.2}, {0.3, 0.1, 0.2}};

  private final Joint joint = JOINTLY.joint(MIXED);

  @Test
  void aGridHasItsAxesInTheOrderAskedFor() {
    INDArray grid = ToNd4j.grid(joint.grid(List.of("stage", "spin")));
    isClose(grid, Nd4j.createFromArray(MASSES).transpose());
  }

  @Test
  void marginalsHaveARowForEachVariable() {
    Marginals marginals = joint.marginals();
    INDArray all = ToNd4j.probabilities(marginals);
    isClose(
        all.getRows(0, 1), Nd4j.createFromArray(new double[][] {{0.4, 0.6, 0}, {0.4, 0.2, 0.4}}));
    assertThat(all.getRow(2).isNaN().all()).isTrue();
    isClose(ToNd4j.probabilities(marginals.of("spin")), Nd4j.createFromArray(0.4, 0.6));
    assertThat(ToNd4j.means(marginals).toDoubleVector())
        .containsExactly(new double[] {0.2, Double.NaN, 0.4}, within(1e-8));
    assertThat(ToNd4j.sds(marginals).toDoubleVector())
        .containsExactly(new double[] {Math.sqrt(0.96), Double.NaN, 2.2}, within(1e-8));
    assertThatThrownBy(() -> ToNd4j.probabilities(marginals.of("y")))
        .isInstanceOf(BadInputException.class);
  }

  @Test
  void drawsHoldValuesAndServeAsPoints() {
    Draws draws = joint.sample(50, 3);
    INDArray array = ToNd4j.draws(draws);
    assertThat(array.shape()).containsExactly(50, 3);
    INDArray logs = ToNd4j.logDensities(joint, draws.variables(), array);
    for (int draw = 0; draw < draws.count(); draw++) {
      assertThat(array.getRow(draw).toDoubleVector())
          .containsExactly(
              2 * draws.column("spin")[draw] - 1,
              draws.column("stage")[draw],
              draws.column("y")[draw]);
      assertThat(logs.getDouble(draw)).isEqualTo(joint.logDensity(draws.get(draw)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void pointsMayHaveAnyLayoutAndOrderOfColumns(Layouts layout) {
    INDArray points = layout.of(Nd4j.createFromArray(new double[][] {{2.5, 0, 1}, {-2, 2, -1}}));
    double normal = -0.5 * Math.log(2 * Math.PI);
    isClose(
        ToNd4j.logDensities(joint, MIXED.variables().reversed(), points),
        Nd4j.createFromArray(Math.log(0.3) + normal - 0.125, Math.log(0.2) + normal));
  }

  @Test
  void aFloatFindsTheLevelThatItWasRoundedFrom() {
    Model model =
        Model.builder()
            .variable("dose", "0.1", "0.3", "0.7", "0.70000000001")
            .of("dose")
            .table(0.25, 0, 0.5, 0.25)
            .build();
    Joint doses = JOINTLY.joint(model);
    INDArray points = Nd4j.createFromArray(0.1f, 0.3f).reshape(2, 1);
    assertThat(ToNd4j.logDensities(doses, model.variables(), points).toDoubleVector())
        .containsExactly(new double[] {Math.log(0.25), Double.NEGATIVE_INFINITY}, within(1e-14));
    INDArray unclear = Nd4j.createFromArray(0.7f).reshape(1, 1);
    assertThatThrownBy(() -> ToNd4j.logDensities(doses, model.variables(), unclear))
        .hasMessageContaining("cannot tell the levels");
  }

  @Test
  void aVariableWithNoColumnIsSummedOut() {
    INDArray spins = Nd4j.createFromArray(1.0).reshape(1, 1);
    assertThat(ToNd4j.logDensities(joint, MIXED.variables().subList(0, 1), spins).getDouble(0))
        .isCloseTo(Math.log(joint.marginals().of("spin").probability("1")), within(1e-9));
  }

  @Test
  void aBadPointIsNamedByItsRow() {
    List<Variable> all = MIXED.variables();
    refuses(joint, all, "row 2 of the points: spin has no level 0", 1, 0, 0, 0, 0, 0);
    refuses(joint, all, "stage has no level 1.5", 1, 1.5, 0, 1, 0, 0);
    refuses(joint, all, "row 2 of the points: y takes a number", 1, 0, 0, 1, 0, Double.NaN);
    refuses(joint, all, "2 columns, for 3 variables", 1, 0, 1, 0);
    refuses(joint, List.of(all.get(0), all.get(0)), "two columns are of spin", 1, 1, 1, 1);
    Joint given = JOINTLY.joint(MIXED, List.of(), Map.of("spin", "1"));
    refuses(given, all, "row 2 of the points: the point has spin=-1", 1, 0, 0, -1, 0, 0);
  }

  private static void refuses(Joint joint, List<Variable> columns, String cause, double... rows) {
    INDArray points = Nd4j.createFromArray(rows).reshape(2, -1);
    assertThatThrownBy(() -> ToNd4j.logDensities(joint, columns, points))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }

  private static void isClose(INDArray found, INDArray wanted) {
    assertThat(found.dataType()).isEqualTo(DataType.DOUBLE);
    assertThat(found.shape()).isEqualTo(wanted.shape());
    assertThat(FromNd4j.vector(found.dup('c').ravel()))
        .containsExactly(wanted.dup('c').ravel().toDoubleVector(), within(1e-8));
  }

  @Test
  void runsTheSnippetsOfItsPage(@TempDir Path folder) throws Exception {
    Page page = Page.named("nd4j");
    Snippets.compile(List.of(page), folder).run(page);
  }
}
