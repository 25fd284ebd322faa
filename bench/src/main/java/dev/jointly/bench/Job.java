package dev.jointly.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import tools.jackson.databind.JsonNode;

/** One row of the table of gaps, as it is described before it is timed. */
final class Job {
  /** Something else that the job may take at most {@code factor} times as long as. */
  record Yardstick(String name, DoubleSupplier seconds, double factor) {}

  final String name;
  final Runnable call;
  List<String> command = List.of();
  final List<Yardstick> yardsticks = new ArrayList<>();
  double operations;
  double bytes;
  int threads;
  double share;
  boolean wholeProcess;
  String remark = "";

  /** Describes a warm call of the Java API. */
  Job(String name, Runnable call) {
    this.name = name;
    this.call = call;
  }

  /** The same work on the command line. */
  Job command(Object... words) {
    command = Arrays.stream(words).map(String::valueOf).toList();
    return this;
  }

  Job within(double factor, String other, DoubleSupplier seconds) {
    yardsticks.add(new Yardstick(other, seconds, factor));
    return this;
  }

  /** The peer has been prepared, and this is its answer. */
  Job faster(double speedUp, String other, Peer peer, JsonNode prepared) {
    return prepared.has("error")
        ? remark(other + ": " + prepared.path("error").asString())
        : within(1 / speedUp, other, () -> peer.fastest(Gaps.TURN_SECONDS));
  }

  /** Its limit is so many multiply-adds at the peak of so many threads. */
  Job operations(double count, int onThreads) {
    operations = count;
    threads = onThreads;
    return this;
  }

  /** Its limit is reading so many bytes from memory. */
  Job bytes(double count) {
    bytes = count;
    return this;
  }

  /** The share of its limit that it should reach. */
  Job share(double wanted) {
    share = wanted;
    return this;
  }

  /** Holds the command, and not the call, to the yardsticks. */
  Job wholeProcess() {
    wholeProcess = true;
    return this;
  }

  Job remark(String text) {
    remark = text;
    return this;
  }
}
