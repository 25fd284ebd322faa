package dev.jointly.mcmc;

import java.util.List;

/**
 * A curve of the model, beside the same curve estimated from the data without it.
 *
 * @param parameters the name of the model's value at each of {@code at}
 * @param sampleAt where each of {@code sample} lies; places may repeat
 */
public record Curve(
    String title,
    String axis,
    double[] at,
    List<String> parameters,
    double[] sampleAt,
    double[] sample) {}
