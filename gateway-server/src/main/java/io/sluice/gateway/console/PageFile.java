package io.sluice.gateway.console;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.webjars.WebJarVersionLocator;

/** A file of the console, from the jar. */
public record PageFile(String contentType, ByteBuffer content) {
  private static final Pattern PATH = Pattern.compile("/console/([a-z-]+\\.(js|css|svg|txt))");
  private static final WebJarVersionLocator WEB_JARS = new WebJarVersionLocator();
  private static final Map<String, String> UPLOT_FILES =
      Map.of(
          "uplot.js", "dist/uPlot.esm.js",
          "uplot.css", "dist/uPlot.min.css",
          "uplot-license.txt", "LICENSE");

  public static Optional<PageFile> at(String path) {
    if (path.equals("/")) {
      return read("index.html", "text/html");
    }
    Matcher file = PATH.matcher(path);
    if (!file.matches()) {
      return Optional.empty();
    }
    return read(
        file.group(1),
        switch (file.group(2)) {
          case "js" -> "text/javascript";
          case "css" -> "text/css";
          case "svg" -> "image/svg+xml";
          default -> "text/plain";
        });
  }

  private static Optional<PageFile> read(String name, String type) {
    String inUplot = UPLOT_FILES.get(name);
    URL url =
        PageFile.class.getResource(
            inUplot == null ? name : "/" + WEB_JARS.fullPath("uplot", inUplot));
    try {
      return url == null
          ? Optional.empty()
          : Optional.of(
              new PageFile(type + ";charset=utf-8", ByteBuffer.wrap(Resources.toByteArray(url))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
