# Stand-ins for the Dockerfile's base images, where none can be pulled. tests/lib/node.sh supplies the files.
FROM scratch AS debian
ADD debian.tar /
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

FROM debian AS mamba
COPY micromamba /usr/local/bin/
COPY ca-certificates.crt /etc/ssl/certs/
ENV MAMBA_ROOT_PREFIX=/opt/conda MAMBA_SSL_VERIFY=/etc/ssl/certs/ca-certificates.crt
