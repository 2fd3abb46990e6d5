# A user's own Rust application.
FROM scratch AS scenarios
COPY --from=files scenarios /app/
USER 1000
