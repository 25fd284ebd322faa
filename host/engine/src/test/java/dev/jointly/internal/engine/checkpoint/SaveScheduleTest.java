package dev.jointly.internal.engine.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SaveScheduleTest {
  private static final long SECOND = 1_000_000_000;

  private long now;
  private final SaveSchedule cadence = new SaveSchedule(() -> now);

  private int savesIn(int seconds, long bytes, long cost) {
    int saves = 0;
    for (long end = now + seconds * SECOND; now < end; now += SECOND / 10) {
      if (cadence.due(bytes)) {
        cadence.time(() -> now += cost);
        saves++;
      }
    }
    return saves;
  }

  @Test
  void savesEverySecondAtFirstAndEveryMinuteLater() {
    assertThat(savesIn(11, 0, 0)).isEqualTo(10);
    savesIn(3600, 0, 0);
    assertThat(savesIn(600, 0, 0)).isEqualTo(10);
  }

  @Test
  void keepsSlowSavesToATwentiethOfTheTime() {
    assertThat(savesIn(2000, 0, 10 * SECOND)).isBetween(9, 10);
  }

  @Test
  void waitsBeforeTheFirstSaveOfLargeTables() {
    assertThat(savesIn(30, 1L << 30, 0)).isZero();
    assertThat(savesIn(30, 1L << 30, 0)).isOne();
  }
}
