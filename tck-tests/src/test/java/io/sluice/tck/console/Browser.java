package io.sluice.tck.console;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/** Headless Chromium, with the steps that a user of the console takes. */
final class Browser implements AutoCloseable {
  private static final Pattern REQUEST = Pattern.compile("\"url\":\"([^\"]*)\"");

  private final ChromeDriver driver;

  Browser() {
    ChromeOptions options = new ChromeOptions();
    options.setBinary(System.getProperty("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setAcceptInsecureCerts(true);
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(System.getProperty("chromedriver")))
                .build(),
            options);
    // Far from UTC, which the page must show all the same.
    driver.executeCdpCommand(
        "Emulation.setTimezoneOverride", Map.of("timezoneId", "Asia/Kathmandu"));
    resize(1360, 860);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(40))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(assertion);
  }

  ChromeDriver driver() {
    return driver;
  }

  void open(String url) {
    driver.get(url);
    awaitText("#connection", "Connected");
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  void click(String selector) {
    eventually(() -> find(selector).click());
  }

  /** Pastes a script in place of the editor's text, and presses Ctrl+Enter. */
  void run(String script) {
    eventually(() -> assertThat(text("#run")).startsWith("Run").doesNotContain("ning"));
    find("#sql").sendKeys(Keys.chord(Keys.CONTROL, "a"));
    driver.executeCdpCommand("Input.insertText", Map.of("text", script));
    find("#sql").sendKeys(Keys.chord(Keys.CONTROL, Keys.ENTER));
  }

  /** The text of all that match and are not hidden. */
  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  List<String> texts(String selector) {
    return script(
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e"
            + " => e.textContent)",
        selector);
  }

  void awaitText(String selector, String... parts) {
    eventually(() -> assertThat(text(selector)).contains(parts));
  }

  /** The rows that are in the document, with their cells joined by bars. */
  List<String> rows() {
    return script(
        "return [...document.querySelectorAll('#rows-body tr')].map(row =>"
            + " [...row.querySelectorAll('td')].map(cell => cell.textContent).join('|'))");
  }

  void awaitRows(String... rows) {
    eventually(() -> assertThat(rows()).containsExactly(rows));
  }

  @SuppressWarnings({
    "unchecked",
    "TypeParameterUnusedInFormals"
  }) // JavaScript has no types to check.
  <T> T script(String source, Object... arguments) {
    return (T) driver.executeScript(source, arguments);
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  void prefer(String scheme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  void screenshot(String name) throws IOException {
    Path directory = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  /** The addresses that pages have asked for since the last call. */
  List<String> requests() {
    return driver.manage().logs().get("performance").getAll().stream()
        .map(LogEntry::getMessage)
        .filter(event -> event.contains("\"Network.requestWillBeSent\""))
        .flatMap(event -> REQUEST.matcher(event).results())
        .map(url -> url.group(1))
        .toList();
  }

  /** Uncaught errors and breaches of the page's policy since the last call. */
  List<String> faults() {
    return driver.manage().logs().get("browser").getAll().stream()
        .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
