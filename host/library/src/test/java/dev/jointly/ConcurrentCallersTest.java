package dev.jointly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(600)
class ConcurrentCallersTest {
  private static final int CALLERS = 8;

  /** Large enough for the workers to share each step. */
  private static final Model DENSE = Calls.network(1, 22, 1);

  private static final Model FIELD = Model.lattice(17, 18).alpha(-1).beta1(0.4).beta2(0.6).build();

  private static String call(Jointly jointly, int number) {
    return number % 13 > 0
        ? Calls.make(jointly, number)
        : "" + jointly.joint(number % 2 == 0 ? DENSE : FIELD).logZ().value();
  }

  private static <T> List<T> results(List<Future<T>> calls)
      throws InterruptedException, ExecutionException {
    List<T> results = new ArrayList<>();
    for (Future<T> call : calls) {
      results.add(call.get());
    }
    return results;
  }

  @ParameterizedTest
  @ValueSource(strings = {"scalar", "simd"})
  void mixedCallsGiveTheBitsOfSerialOnes(String backend)
      throws InterruptedException, ExecutionException {
    Settings settings = Settings.defaults().withBackend(backend);
    int count = 156;
    List<String> serial;
    try (Jointly alone = Jointly.open(settings.withThreads(1))) {
      serial = IntStream.range(0, count).mapToObj(n -> call(alone, n)).toList();
    }
    assertThat(serial)
        .contains(
            "NoJointException, interrupted: false",
            "BadInputException, interrupted: false",
            "CancellationException, interrupted: false",
            "CancellationException, interrupted: true");
    try (Jointly shared = Jointly.open(settings.withThreads(3));
        ExecutorService callers = Executors.newFixedThreadPool(CALLERS)) {
      List<Callable<String>> calls =
          IntStream.range(0, count).<Callable<String>>mapToObj(n -> () -> call(shared, n)).toList();
      assertThat(results(callers.invokeAll(calls))).isEqualTo(serial);
    }
  }

  @Test
  void callersShareOneJointThoughSomeCancel() throws InterruptedException, ExecutionException {
    try (Jointly jointly = Jointly.open(Settings.defaults().withThreads(3));
        ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor()) {
      Joint joint = jointly.joint(Calls.network(2, 16, 1));
      Joint cancelled =
          joint.withProgress((_, _) -> {
            throw new CancellationException();
          });
      Callable<String> call =
          () -> {
            assertThatThrownBy(() -> cancelled.grid(List.of("x1")))
                .isInstanceOf(CancellationException.class);
            return joint.logZ().value()
                + " "
                + joint.marginals().of("x9").probability("1")
                + Arrays.toString(joint.sample(9, 1).column("x2"));
          };
      List<String> together = results(callers.invokeAll(Collections.nCopies(3 * CALLERS, call)));
      assertThat(together).containsOnly(callers.submit(call).get());
    }
  }

  @Test
  void callsThatMeetCloseEndRightlyOrSayThatItIsClosed()
      throws InterruptedException, ExecutionException {
    for (int round = 0; round < 5; round++) {
      Jointly jointly = Jointly.open(Settings.defaults().withBackend("simd").withThreads(3));
      double logZ = jointly.joint(DENSE).logZ().value();
      CountDownLatch underWay = new CountDownLatch(CALLERS);
      Callable<String> untilClosed =
          () -> {
            try {
              while (true) {
                assertThat(
                        jointly
                            .joint(DENSE)
                            .withProgress((_, _) -> underWay.countDown())
                            .logZ()
                            .value())
                    .isEqualTo(logZ);
              }
            } catch (IllegalStateException e) {
              return e.toString();
            }
          };
      try (ExecutorService callers = Executors.newFixedThreadPool(CALLERS)) {
        List<Future<String>> calls =
            Stream.generate(() -> callers.submit(untilClosed)).limit(CALLERS).toList();
        underWay.await();
        jointly.close();
        assertThat(results(calls)).allMatch(failure -> failure.contains("this Jointly is closed"));
      }
    }
  }
}
