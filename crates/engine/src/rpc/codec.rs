use std::marker::PhantomData;

use bytes::{Buf, BufMut};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

/// Carries serde types in gRPC frames. Both ends are the same executable, so the messages need no
/// schema of their own.
pub struct Postcard<Out, In>(PhantomData<fn(Out) -> In>);

impl<Out, In> Default for Postcard<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: Serialize + Send + 'static, In: DeserializeOwned + Send + 'static> Codec for Postcard<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Out: Serialize, In> Encoder for Postcard<Out, In> {
    type Item = Out;
    type Error = Status;

    fn encode(&mut self, message: Out, frame: &mut EncodeBuf<'_>) -> Result<(), Status> {
        postcard::to_io(&message, frame.writer())
            .map(drop)
            .map_err(|error| Status::internal(error.to_string()))
    }
}

impl<Out, In: DeserializeOwned> Decoder for Postcard<Out, In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, frame: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        let bytes = frame.copy_to_bytes(frame.remaining());
        postcard::from_bytes(&bytes).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}
