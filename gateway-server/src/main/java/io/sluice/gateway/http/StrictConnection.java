package io.sluice.gateway.http;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.BadMessageException;
import org.eclipse.jetty.http.HttpCompliance;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpParser;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpChannelOverHttp;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnection;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.jspecify.annotations.Nullable;

/**
 * A connection that refuses a request, and then closes, if a proxy could read its target, its host
 * or its end in another way than Jetty 9.4 does.
 */
final class StrictConnection extends HttpConnection {
  private static final String BODY_FAULT = StrictConnection.class.getName() + ".fault";

  /** A path or an HTTP URL with no login. Its groups are the authority and the path. */
  private static final Pattern TARGET =
      Pattern.compile(
          "(?is)(?:https?://((?:[\\w.-]++|\\[[\\da-f:.]++])(?::\\d{1,5})?)|(?=/))"
              + "(/[^?#;\\\\]*+)?(?:\\?[^#]*+)?");

  private static final Pattern AMBIGUOUS_PATH = Pattern.compile("(?i)/(?:\\.|%2e){1,2}(?:/|$)|%2f");

  private StrictConnection(HttpConfiguration settings, Connector connector, EndPoint endPoint) {
    super(settings, connector, endPoint, HttpCompliance.RFC7230, false);
  }

  static HttpConnectionFactory factory(HttpConfiguration settings) {
    return new HttpConnectionFactory(settings) {
      @Override
      public Connection newConnection(Connector connector, EndPoint endPoint) {
        return configure(new StrictConnection(settings, connector, endPoint), connector, endPoint);
      }
    };
  }

  /** What is wrong with a body that could not be read. Jetty itself says only that it ended. */
  static Optional<String> bodyFault(HttpServletRequest request) {
    return Optional.ofNullable((String) request.getAttribute(BODY_FAULT));
  }

  @Override
  protected HttpChannelOverHttp newHttpChannel() {
    return new HeadChecker();
  }

  @Override
  protected HttpParser newHttpParser(HttpCompliance compliance) {
    return new BodyChecker(compliance);
  }

  private final class HeadChecker extends HttpChannelOverHttp {
    private @Nullable String authority;
    private boolean hasHost;
    private boolean mayBeChunked;

    HeadChecker() {
      super(
          StrictConnection.this,
          StrictConnection.this.getConnector(),
          StrictConnection.this.getHttpConfiguration(),
          StrictConnection.this.getEndPoint(),
          StrictConnection.this);
    }

    @Override
    public boolean startRequest(String method, String target, HttpVersion version) {
      Matcher parts = TARGET.matcher(target);
      if (!parts.matches()
          || (parts.group(2) != null && AMBIGUOUS_PATH.matcher(parts.group(2)).find())) {
        throw new BadMessageException(
            "The target must be a plain path, with no dot segment, parameter, fragment or login");
      }
      authority = parts.group(1);
      hasHost = false;
      mayBeChunked = version == HttpVersion.HTTP_1_1;
      return super.startRequest(method, target, version);
    }

    @Override
    public void parsedHeader(HttpField field) {
      if (field.getHeader() == HttpHeader.HOST) {
        if (hasHost || (authority != null && !authority.equalsIgnoreCase(field.getValue()))) {
          throw new BadMessageException("The request names more than one host");
        }
        hasHost = true;
      } else if (field.getHeader() == HttpHeader.TRANSFER_ENCODING) {
        if (!mayBeChunked || !"chunked".equalsIgnoreCase(field.getValue())) {
          throw new BadMessageException("The only Transfer-Encoding is chunked, once, in HTTP/1.1");
        }
        mayBeChunked = false;
      }
      super.parsedHeader(field);
    }
  }

  /** Checks the bytes of a chunked body before Jetty's parser gets them. */
  private final class BodyChecker extends HttpParser {
    private @Nullable ChunkFraming framing;

    /** How many bytes from the buffer's position on have been checked. */
    private int checked;

    BodyChecker(HttpCompliance compliance) {
      super(newRequestHandler(), getHttpConfiguration().getRequestHeaderSize(), compliance);
    }

    @Override
    protected boolean parseContent(ByteBuffer buffer) {
      return isChunking() ? checkAndParse(buffer, super::parseContent) : super.parseContent(buffer);
    }

    @Override
    protected boolean parseFields(ByteBuffer buffer) {
      return isState(State.TRAILER)
          ? checkAndParse(buffer, super::parseFields)
          : super.parseFields(buffer);
    }

    @Override
    public void reset() {
      super.reset();
      framing = null;
      checked = 0;
    }

    private boolean checkAndParse(ByteBuffer buffer, Predicate<ByteBuffer> parser) {
      if (framing == null) {
        framing = new ChunkFraming();
      }
      try {
        int end = framing.check(buffer, buffer.position() + checked);
        boolean handled = parser.test(buffer);
        checked = end - buffer.position();
        return handled;
      } catch (BadMessageException e) {
        getHttpChannel().getRequest().setAttribute(BODY_FAULT, e.getReason());
        if (getHttpChannel().isCommitted()) {
          // The answer did not wait for the body, and has promised to keep the connection.
          getEndPoint().close();
        }
        throw e;
      }
    }
  }
}
