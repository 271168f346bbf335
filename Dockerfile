# One image for every process: web, worker, migrate, operator and the client commands.
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build
WORKDIR /source
RUN python -m venv /opt/modelward
# The pinned packages first, so that a change to the code reuses their layer.
COPY requirements/base.txt requirements/base.txt
RUN /opt/modelward/bin/pip install --no-cache-dir --requirement requirements/base.txt
COPY . .
RUN /opt/modelward/bin/pip install --no-cache-dir --no-deps . && /opt/modelward/bin/pip check

FROM ${PYTHON_IMAGE}
RUN groupadd --gid 10001 modelward && useradd --uid 10001 --gid 10001 --home-dir /tmp --no-create-home modelward
COPY --from=build /opt/modelward /opt/modelward
ENV PATH=/opt/modelward/bin:$PATH PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1
# A number, since Kubernetes cannot tell that a name is not root.
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["modelward"]
CMD ["web", "--host", "0.0.0.0"]
