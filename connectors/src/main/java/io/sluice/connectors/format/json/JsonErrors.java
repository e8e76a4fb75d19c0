package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.regex.Pattern;

/** Says why a text is not JSON, without the parser's advice to programmers. */
final class JsonErrors {
  private static final Pattern ADVICE =
      Pattern.compile(
          "\\s*(\\((for \\w+ starting|start marker) at .*|: enable `.*|, from `[^`]*`"
              + "|\\(not recognized as one since .*|:[\\w ]+ \\(JSON String, .*)",
          Pattern.DOTALL);

  private JsonErrors() {}

  static SluiceException notAnObject(int element) {
    return Payloads.reject("Element " + element + " of the array is not a JSON object");
  }

  static SluiceException explain(JsonProcessingException failure, JsonParser parser) {
    int deepest = parser.streamReadConstraints().getMaxNestingDepth();
    if (failure instanceof StreamConstraintsException
        && parser.getParsingContext().getNestingDepth() > deepest) {
      return new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The JSON is nested deeper than " + deepest + " levels, the limit of --max-json-nesting");
    }
    if (failure instanceof JsonEOFException) {
      return Payloads.reject("The JSON is cut short: it ends inside a value");
    }
    String problem = ADVICE.matcher(failure.getOriginalMessage()).replaceAll("");
    return Payloads.reject(
        "Not valid JSON in UTF-8: "
            + problem
            + (parser.getParsingContext().inRoot()
                ? "; for other data set FORMAT, as in 'delimited' for CSV"
                : ""));
  }
}
