package dev.jointly.internal.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.jointly.Fuzz;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.DataTable;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdentifiersTest {
  private static Item item(String name, IntStream cells) {
    return Item.of(
        new DataTable.Column(name, cells.asDoubleStream().toArray(), List.of(), ""), false);
  }

  private static void assertRefused(String name, IntStream cells) {
    assertThatThrownBy(() -> item(name, cells))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("looks like an identifier", "--exclude " + name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "ID", "cow_id", "id_cow", "SubjectID", "patient no", "Participant"})
  void anIdentifierIsKnownByItsName(String name) {
    assertRefused(name, IntStream.range(0, 30).map(r -> r / 10));
  }

  @ParameterizedTest
  @ValueSource(strings = {"id2", "ID_2", "ID.10", "day", "group"})
  void aNumberedItemIsNoIdentifier(String name) {
    assertThat(item(name, IntStream.range(0, 30).map(r -> r / 10)).values()).hasSize(3);
  }

  @Test
  void anIdentifierIsKnownByItsRows() {
    Random random = new Random(1);
    assertRefused("cow", IntStream.range(0, 60).map(r -> r / 2));
    assertRefused("cow", IntStream.range(0, 60).map(r -> 1000 + (r % 15) * (r % 15)));
    assertRefused(
        "cow",
        IntStream.range(0, 90)
            .flatMap(cow -> IntStream.generate(() -> cow).limit(random.nextInt(2, 5))));
    assertRefused(
        "herd",
        IntStream.range(1, 20)
            .flatMap(k -> IntStream.generate(() -> k).limit(random.nextInt(1, 40))));
    assertRefused(
        "herd",
        IntStream.range(0, 20)
            .flatMap(k -> IntStream.generate(() -> 7 * k % 20).limit(random.nextInt(1, 40))));
  }

  @Test
  void scalesDosesAndMeasurementsAreItemsEvenIfSorted() {
    assertThat(item("dose", IntStream.range(0, 60).map(r -> r / 5)).values()).hasSize(12);
    assertThat(item("lipid", IntStream.range(0, 60).map(r -> r % 5)).values()).hasSize(5);
    Fuzz.trials(
        500,
        random -> {
          int sd = random.nextInt(1, 30);
          int step = Fuzz.pick(random, List.of(1, 1, 5));
          int[] cells =
              IntStream.generate(() -> step * (int) random.nextGaussian(200, sd))
                  .limit(random.nextInt(60, 600))
                  .toArray();
          long values = IntStream.of(cells).distinct().count();
          assertThat(item("age", IntStream.of(cells)).values()).hasSize((int) values);
          assertThat(item("age", IntStream.of(cells).sorted()).values()).hasSize((int) values);
        });
  }
}
