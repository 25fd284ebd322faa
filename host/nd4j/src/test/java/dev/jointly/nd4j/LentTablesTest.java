package dev.jointly.nd4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.sun.management.ThreadMXBean;
import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.oddsratio.Compatibility.Verdict;
import dev.jointly.variable.Levels;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What a model does with tables that stay in ND4J's memory. */
class LentTablesTest {
  @AutoClose private static final Jointly JOINTLY = Jointly.open(Settings.defaults());

  /** As both conditionals of a pair, it has the joint table / 2. */
  private static INDArray symmetric() {
    return Nd4j.createFromArray(new double[][] {{0.75, 0.25}, {0.25, 0.75}});
  }

  private static Model pair(INDArray table) {
    Levels levels = Levels.numbered(table.rows());
    return Model.builder()
        .variable("a", levels)
        .variable("b", levels)
        .of("a")
        .given("b")
        .table(FromNd4j.table(table))
        .of("b")
        .given("a")
        .table(FromNd4j.table(table))
        .build();
  }

  private static void hasItsJoint(Model model) {
    assertThat(JOINTLY.joint(model).logZ().value()).isCloseTo(-Math.log(0.375), within(1e-14));
  }

  @ParameterizedTest
  @EnumSource(names = {"C_ORDER", "MIDDLE_OF_A_STACK"})
  void contiguousDoublesAreReadAtTheirOwnAddress(Layouts layout) {
    INDArray table = layout.of(symmetric());
    Model.builder()
        .binary("a", "b")
        .of("a")
        .given("b")
        .table(shape -> {
          var entries = FromNd4j.table(table).apply(shape);
          assertThat(Objects.requireNonNull(entries.mapped()).address())
              .isEqualTo(table.data().addressPointer().address());
          return entries;
        });
  }

  @Test
  void buildingAndCheckingPutNoCopyOnTheHeap() {
    int levels = 1000;
    INDArray table = Nd4j.ones(DataType.DOUBLE, levels, levels).divi(levels);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    pair(symmetric()).check();
    long before = threads.getCurrentThreadAllocatedBytes();
    assertThat(pair(table).check().verdict()).isEqualTo(Verdict.COMPATIBLE);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
        .isLessThan(table.length() * Double.BYTES / 4);
  }

  @Test
  void aChangedTableIsRefusedEvenWhereTheAnswerIsRemembered() {
    INDArray table = symmetric();
    Model model = pair(table);
    Joint joint = JOINTLY.joint(model);
    table.getRow(0).assign(0.5);
    List<Runnable> uses =
        List.of(
            model::check,
            () -> model.check(1e-3),
            model::decompose,
            () -> model.withReference(Map.of("a", "1")),
            () -> JOINTLY.joint(model));
    for (Runnable use : uses) {
      assertThatThrownBy(use::run)
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("the table of a has been changed");
    }
    assertThat(joint.logZ().value()).isCloseTo(-Math.log(0.375), within(1e-14));
    table.assign(symmetric());
    hasItsJoint(model);
  }

  @Test
  void aTableThatIsChangedBeforeItsFirstUseIsRefused() {
    INDArray table = symmetric();
    Model model = pair(table).withReference(Map.of("b", "1"));
    table.putScalar(1, 1, Math.nextUp(0.75));
    assertThatThrownBy(model::check).hasMessageContaining("has been changed");
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"C_ORDER", "MIDDLE_OF_A_STACK"})
  void aCopiedTableMayChange(Layouts layout) {
    INDArray table = layout.of(symmetric());
    Model model = pair(table);
    table.assign(7);
    table.close();
    hasItsJoint(model);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-70})
  void aTableWithAZeroIsCopiedAndCanBeClosed(double least) {
    INDArray table = Nd4j.createFromArray(new double[][] {{0.5, 0.5}, {1, least}});
    INDArray stack = Nd4j.stack(0, table, table);
    List<Model> models = List.of(pair(table), pair(stack.slice(1)));
    table.close();
    stack.close();
    assertThat(List.of(table, stack)).allMatch(INDArray::wasClosed);
    for (Model model : models) {
      assertThat(JOINTLY.joint(model).logZ().value()).isCloseTo(Math.log(3), within(1e-14));
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {-0.25, Double.NaN})
  void aTableWithAnImpossibleEntryCanBeClosed(double entry) {
    INDArray table = symmetric().putScalar(1, 0, entry);
    assertThatThrownBy(() -> pair(table)).hasMessageContaining("a probability is a number");
    table.close();
    assertThat(table.wasClosed()).isTrue();
  }

  @Test
  void closingALentArrayOrItsBaseLeavesTheModelWhole() {
    INDArray table = symmetric();
    INDArray stack = Nd4j.stack(0, table, table);
    List<Model> models = List.of(pair(table), pair(stack.slice(1)));
    table.close();
    stack.close();
    assertThat(List.of(table, stack)).noneMatch(INDArray::wasClosed);
    models.forEach(LentTablesTest::hasItsJoint);
  }

  @Test
  void aBufferThatIsFreedByForceIsNotRead() {
    INDArray table = symmetric();
    Model model = pair(table);
    table.data().setConstant(false);
    table.close();
    assertThatThrownBy(model::check).hasMessageContaining("has been freed");
  }

  @Test
  void theMemoryLivesAsLongAsTheModelAndNoLonger() throws InterruptedException {
    Model[] model = new Model[1];
    WeakReference<DataBuffer> buffer = lendAndForget(model);
    System.gc();
    assertThat(buffer.refersTo(null)).isFalse();
    hasItsJoint(model[0]);
    model[0] = pair(symmetric());
    for (int attempt = 0; attempt < 200 && !buffer.refersTo(null); attempt++) {
      System.gc();
      Thread.sleep(20);
    }
    assertThat(buffer.refersTo(null)).isTrue();
  }

  @Test
  void aLoopThatClosesItsArraysGetsTheirMemoryBack() throws InterruptedException {
    WeakReference<DataBuffer> first = lendFromALargeStack();
    for (int turn = 0; turn < 40 && !first.refersTo(null); turn++) {
      lendFromALargeStack();
      Thread.sleep(20);
    }
    assertThat(first.refersTo(null)).isTrue();
  }

  private static WeakReference<DataBuffer> lendFromALargeStack() {
    try (INDArray stack = Nd4j.createUninitialized(DataType.DOUBLE, 1 << 21, 2, 2)) {
      hasItsJoint(pair(stack.slice(0).assign(symmetric())));
      return new WeakReference<>(stack.data());
    }
  }

  private static WeakReference<DataBuffer> lendAndForget(Model[] model) {
    INDArray table = symmetric();
    model[0] = pair(table);
    return new WeakReference<>(table.data());
  }

  @Test
  void aWorkspaceMayReuseItsMemory() {
    INDArray leaked;
    Model model;
    INDArray grid;
    List<double[]> rows;
    try (MemoryWorkspace _ = workspace()) {
      leaked = symmetric().dup();
      assertThat(leaked.isAttached()).isTrue();
      model = pair(leaked);
      rows = FromNd4j.rows(leaked);
      grid = ToNd4j.grid(JOINTLY.joint(pair(leaked)).grid(List.of("a", "b")));
    }
    assertThatThrownBy(() -> pair(leaked)).hasMessageContaining("workspace");
    try (MemoryWorkspace _ = workspace()) {
      Nd4j.ones(DataType.DOUBLE, 1000);
      assertThatThrownBy(rows::getFirst).hasMessageContaining("workspace");
    }
    hasItsJoint(model);
    assertThat(grid.equalsWithEps(symmetric().div(2), 1e-14)).isTrue();
  }

  private static MemoryWorkspace workspace() {
    return Nd4j.getWorkspaceManager()
        .getAndActivateWorkspace(
            WorkspaceConfiguration.builder().initialSize(1 << 20).build(), "tables");
  }

  @Test
  void aClosedArrayIsNeverRead() {
    INDArray table = symmetric();
    INDArray view = table.transpose();
    List<double[]> rows = FromNd4j.rows(table);
    table.close();
    for (Runnable use : List.<Runnable>of(() -> pair(table), () -> pair(view), rows::getFirst)) {
      assertThatThrownBy(use::run)
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("closed");
    }
  }
}
