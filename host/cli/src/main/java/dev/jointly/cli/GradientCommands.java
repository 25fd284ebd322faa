package dev.jointly.cli;

import dev.jointly.CompiledModel;
import dev.jointly.Data;
import dev.jointly.Gradient;
import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.ValuesAndGradients;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.util.Arrays;
import java.util.List;

/** Answers {@code logz} with {@code --gradient} or {@code --parameters}. */
final class GradientCommands {
  private GradientCommands() {}

  static Reply run(Arguments arguments, Jointly jointly) {
    arguments.refuseTogether(Option.ESTIMATE, Option.GRADIENT);
    arguments.refuseTogether(Option.ESTIMATE, Option.PARAMETERS);
    JointOptions options = arguments.jointOptions();
    CompiledModel model =
        jointly.withProgress(arguments.progress()).compile(arguments.model(), options);
    if (model.parameterNames().isEmpty()) {
      throw new BadInputException(
          "the model has no free parameters; list some under 'parameters', and set them with"
              + " --given");
    }
    return arguments.has(Option.PARAMETERS) ? batch(arguments, model) : single(model.gradient());
  }

  private static Reply single(Gradient gradient) {
    return new Reply(
        Status.DONE,
        out -> {
          int width = gradient.byName().keySet().stream().mapToInt(String::length).max().orElse(0);
          gradient
              .byName()
              .forEach((name, value) ->
                  out.println(
                      name + " ".repeat(width - name.length() + 2) + Words.number(value, 10)));
          JointCommands.print(gradient.logZ(), out);
        },
        json -> JointCommands.fields(gradient.logZ(), json.put("gradient", gradient.byName())));
  }

  private static Reply batch(Arguments arguments, CompiledModel declared) {
    Data thetas = Data.read(arguments.path(Option.PARAMETERS));
    CompiledModel model = declared.withEdges(thetas.names());
    if (!arguments.has(Option.GRADIENT)) {
      double[] values = model.logZ(thetas);
      return new Reply(
          Status.DONE,
          out -> Arrays.stream(values).mapToObj(JointCommands::decimals).forEach(out::println),
          json -> json.put("log_z_values", values));
    }
    ValuesAndGradients all = model.logZAndGradient(thetas);
    List<String> names = model.parameterNames();
    return new Reply(
        Status.DONE,
        out -> {
          out.println("log_z\t" + String.join("\t", names));
          for (int row = 0; row < all.values().length; row++) {
            out.print(JointCommands.decimals(all.values()[row]));
            Arrays.stream(all.gradients()[row]).forEach(d -> out.print("\t" + Words.number(d, 10)));
            out.println();
          }
        },
        json ->
            json.put("log_z_values", all.values())
                .putObject(
                    "gradient_values",
                    _ -> {
                      for (int k = 0; k < names.size(); k++) {
                        json.put(names.get(k), column(all.gradients(), k));
                      }
                    }));
  }

  private static double[] column(double[][] rows, int k) {
    return Arrays.stream(rows).mapToDouble(row -> row[k]).toArray();
  }
}
